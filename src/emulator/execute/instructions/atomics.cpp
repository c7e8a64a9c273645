// atom and red. The lanes take their turns in the order of their numbers.
#include <algorithm>

#include "accesses.hpp"
#include "reals.hpp"

namespace emulator {
namespace {

template <typename U>
U atomic_add(U old, U b, U /*c*/) {
  return old + b;
}
template <typename U>
U atomic_and(U old, U b, U /*c*/) {
  return old & b;
}
template <typename U>
U atomic_or(U old, U b, U /*c*/) {
  return old | b;
}
template <typename U>
U atomic_xor(U old, U b, U /*c*/) {
  return old ^ b;
}
template <typename U>
U atomic_exchange(U /*old*/, U b, U /*c*/) {
  return b;
}
template <typename U>
U compare_and_swap(U old, U b, U c) {
  return old == b ? c : old;
}
template <typename U>
U atomic_increment(U old, U b, U /*c*/) {
  return old >= b ? 0 : old + 1;
}
template <typename U>
U atomic_decrement(U old, U b, U /*c*/) {
  return old == 0 || old > b ? b : old - 1;
}
// `sign` is the sign bit for a signed type, and otherwise 0.
template <typename U>
U atomic_least(U old, U b, U sign) {
  return std::min(old ^ sign, b ^ sign) ^ sign;
}
template <typename U>
U atomic_most(U old, U b, U sign) {
  return std::max(old ^ sign, b ^ sign) ^ sign;
}

// In global memory the L2 cache does the addition, and it treats rare values in its own way.
u32 add_floats(u32 old, u32 b, u32 is_shared) {
  const auto value = [&](float a) { return is_shared != 0 ? a : without_subnormal(a); };
  return bit_cast<u32>(value(settled(value(bit_cast<float>(old)) + value(bit_cast<float>(b)))));
}
u64 add_doubles(u64 old, u64 b, u64 is_shared) {
  const auto x = bit_cast<double>(old);
  const auto y = bit_cast<double>(b);
  if (is_shared == 0 && std::isunordered(x, y)) return std::isnan(y) ? b : old;
  return bit_cast<u64>(settled(x + y, x, y));
}

enum Operator { plus, swap_if_equal, exchange, smaller, larger };

template <typename U>
Handler handler_for(int update) {
  return std::array<Handler, 10>{
      run_atomic<U, atomic_add>,       run_atomic<U, compare_and_swap>,
      run_atomic<U, atomic_exchange>,  run_atomic<U, atomic_least>,
      run_atomic<U, atomic_most>,      run_atomic<U, atomic_and>,
      run_atomic<U, atomic_or>,        run_atomic<U, atomic_xor>,
      run_atomic<U, atomic_increment>, run_atomic<U, atomic_decrement>}[update];
}

// In each lane: whether its address is in shared memory.
u64 is_in_shared(u64 address) { return window_of(address) == shared_window; }

Register third_operand(Decoder& decoder, int update, Type type, Address window,
                       std::size_t address) {
  if (update == swap_if_equal) return decoder.source(address + 2, type);
  if (!type.is_real())
    return decoder.constant(type.is_signed() ? u64{1} << (type.bits - 1) : 0, type);
  if (window != 0 || decoder.operand(address).items.empty()) return decoder.constant(1, type);
  const Register pointer = decoder.source(decoder.operand(address).items[0], u64_type);
  return resized(decoder, decoder.compute(lane_by_lane<is_in_shared>(), {pointer}), u64_type,
                 type.bytes());
}

}  // namespace

Register emit_atomic(Decoder& decoder, Handler run, Address window, const ptx::Operand& address,
                     Type type, Register b, Register c) {
  const int width = type.bits == 64 ? 8 : 4;
  require(b.width == width && c.width == width);
  Op& op = emit_access(decoder, run, window, address, AccessKind::atomic_update, type.bytes());
  op.sources = {op.sources[0], b, c};
  op.source_count = 3;
  op.result_count = 1;
  return op.results[0] = decoder.temporary(width);
}

bool drops_old_value(const Decoder& decoder) {
  const ptx::Operand& result = decoder.operand(0);
  return result.kind != ptx::Operand::reg || decoder.flow.readers[result.index].empty();
}

bool decode_atomic(Decoder& decoder) {
  if (decoder.which_of({"atom", "red"}) < 0) return false;
  const Address window = take_window(decoder);
  const Type type = decoder.take_type();
  const Ordering ordering = take_ordering(decoder);
  const int update =
      decoder.take_one_of({"add", "cas", "exch", "min", "max", "and", "or", "xor", "inc", "dec"});
  decoder.take("L2::cache_hint");
  require(update >= 0 && (!type.is_real() || update == plus) &&
          (type.bits >= 32 || (type.bits == 16 && update == swap_if_equal)));
  const Handler run = type == f32_type   ? run_atomic<u32, add_floats>
                      : type == f64_type ? run_atomic<u64, add_doubles>
                      : type.bits == 16  ? run_atomic<std::uint16_t, compare_and_swap>
                      : type.bits == 32  ? handler_for<u32>(update)
                                         : handler_for<u64>(update);
  if (ordering.releases) emit_fence(decoder, ordering.scope);
  const std::size_t address = decoder.is("atom") ? 1 : 0;
  const Register c = third_operand(decoder, update, type, window, address);
  const Register old = emit_atomic(decoder, run, window, decoder.operand(address), type,
                                   decoder.source(address + 1, type), c);
  decoder.last_op().scope = ordering.scope;
  decoder.last_op().acquires = ordering.acquires;
  decoder.last_op().is_reduction = update != swap_if_equal && drops_old_value(decoder);
  if (update == exchange) decoder.last_op().access = AccessKind::atomic_exchange;
  if (decoder.is("atom")) decoder.deliver(old);
  return true;
}

}  // namespace emulator
