// Logic, shifts, and the instructions that count, find and move single bits.
#include <algorithm>

#include "decoder.hpp"

namespace emulator {
namespace {

template <typename T>
constexpr u32 bits_in = 8 * sizeof(T);

template <typename U>
MYTOY_INLINE U both(U a, U b) {
  return a & b;
}
template <typename U>
MYTOY_INLINE U either(U a, U b) {
  return a | b;
}
template <typename U>
MYTOY_INLINE U differing(U a, U b) {
  return a ^ b;
}
template <typename U>
U is_zero(U a) {
  return a == 0;
}

// A GPU shifts all bits out, where a CPU takes the count modulo the width.
template <typename U>
MYTOY_INLINE U shifted_left(U a, u32 count) {
  return count < bits_in<U> ? a << (count % bits_in<U>) : 0;
}
template <typename T>
MYTOY_INLINE T shifted_right(T a, u32 count) {
  if (std::is_signed_v<T>) return a >> (count < bits_in<T> ? count : bits_in<T> - 1);
  return count < bits_in<T> ? a >> (count % bits_in<T>) : 0;
}

template <typename U>
U low_bits(u32 count) {
  return shifted_left(U{1}, count) - 1;
}
u32 limited(u32 count, bool clamps) { return clamps ? std::min(count, 32U) : count % 32; }

u32 funnel_shift(u32 low, u32 high, u32 count, bool clamps, bool goes_left) {
  count = limited(count, clamps);
  return static_cast<u32>((u64{high} << 32 | low) >> (goes_left ? 32 - count : count));
}

template <typename U>
u32 ones_in(U a) {
  return __builtin_popcountll(a);
}
template <typename U>
u32 leading_zeros(U a) {
  return a == 0 ? bits_in<U> : __builtin_clzll(a) - (64 - bits_in<U>);
}

template <typename U>
U reversed(U a) {
  U result = 0;
  for (u32 i = 0; i < bits_in<U>; ++i) result = result << 1 | (a >> i & 1);
  return result;
}

template <typename T>
u32 highest_bit(T a, bool counts_from_top) {
  const u32 zeros = leading_zeros<BitsOf<T>>(std::is_signed_v<T> ? a ^ a >> (bits_in<T> - 1) : a);
  return zeros == bits_in<T> ? ~0U : counts_from_top ? zeros : bits_in<T> - 1 - zeros;
}

template <typename T>
BitsOf<T> extracted(T a, u32 first, u32 count) {
  const auto mask = low_bits<BitsOf<T>>(count %= 256);
  const BitsOf<T> field = shifted_right(a, first % 256) & mask;
  const bool is_negative =
      std::is_signed_v<T> && count > 0 && (shifted_right(a, first % 256 + count - 1) & 1) != 0;
  return is_negative ? field | ~mask : field;
}

template <typename U>
U inserted(U field, U into, u32 first, u32 count) {
  const U mask = shifted_left(low_bits<U>(count % 256), first % 256);
  return (into & ~mask) | (shifted_left(field, first % 256) & mask);
}

u32 mask_from(u32 first, u32 count, bool clamps) {
  return shifted_left(low_bits<u32>(limited(count, clamps)), limited(first, clamps));
}
template <typename T>
BitsOf<T> extended_from(T a, u32 count, bool clamps) {
  return extracted(a, 0, limited(count, clamps));
}

u32 nth_set_bit(u32 mask, u32 start, s32 steps) {
  if (steps == 0) return (shifted_right(mask, start) & 1) != 0 ? start : ~0U;
  const s32 direction = steps > 0 ? 1 : -1;
  for (u32 at = start; at < 32; at += direction) {
    if ((mask >> at & 1) != 0 && (steps -= direction) == 0) return at;
  }
  return ~0U;
}

// Each byte of the result is one of the eight bytes of a and b. Four bits of `choice` choose it.
u32 permuted(u32 a, u32 b, u32 choice, s32 mode) {
  constexpr std::uint16_t choices_of_modes[6][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  if (mode >= 0) choice = choices_of_modes[mode][choice % 4];
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i, choice >>= 4) {
    const auto byte = static_cast<u32>((u64{b} << 32 | a) >> 8 * (choice % 8) & 0xFF);
    result |= ((choice & 8) == 0 ? byte : (byte >> 7) * 0xFF) << 8 * i;
  }
  return result;
}

u32 looked_up(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

Register logic(Decoder& decoder, Type type) {
  const int way = decoder.which_of({"and", "or", "xor"});
  const Register a = decoder.source(1, type);
  if (type == predicate_type)
    return way < 0 ? negated(decoder, a) : combined(decoder, way, a, decoder.source(2, type));
  const Computation computation = way == 0   ? MYTOY_BY_WIDTH(vectorised, both, type)
                                  : way == 1 ? MYTOY_BY_WIDTH(vectorised, either, type)
                                             : MYTOY_BY_WIDTH(vectorised, differing, type);
  return decoder.compute(computation,
                         {a, way < 0 ? decoder.constant(~u64{0}, type) : decoder.source(2, type)});
}

Register rearrangement(Decoder& decoder, Type type) {
  const Register a = decoder.extended(1, type);
  const auto word = [&](std::size_t number) { return decoder.source(number, u32_type); };
  const auto option = [&](std::initializer_list<std::string_view> no_and_yes) {
    return decoder.constant(decoder.take_one_of(no_and_yes) == 1, predicate_type);
  };
  if (decoder.is("shl"))
    return decoder.compute(MYTOY_BY_WIDTH(vectorised, shifted_left, type), {a, word(2)});
  if (decoder.is("shr"))
    return decoder.compute(MYTOY_BY_INTEGER(vectorised, shifted_right, type), {a, word(2)});
  if (decoder.is("shf"))
    return decoder.compute(lane_by_lane<funnel_shift>(),
                           {a, word(2), word(3), option({"wrap", "clamp"}), option({"r", "l"})});
  if (decoder.is("cnot")) return decoder.compute(MYTOY_BY_WIDTH(lane_by_lane, is_zero, type), {a});
  if (decoder.is("popc")) return decoder.compute(MYTOY_BY_WIDTH(lane_by_lane, ones_in, type), {a});
  if (decoder.is("clz"))
    return decoder.compute(MYTOY_BY_WIDTH(lane_by_lane, leading_zeros, type), {a});
  if (decoder.is("brev")) return decoder.compute(MYTOY_BY_WIDTH(lane_by_lane, reversed, type), {a});
  if (decoder.is("bfind"))
    return decoder.compute(MYTOY_BY_INTEGER(lane_by_lane, highest_bit, type),
                           {a, option({"", "shiftamt"})});
  if (decoder.is("bfe"))
    return decoder.compute(MYTOY_BY_INTEGER(lane_by_lane, extracted, type), {a, word(2), word(3)});
  if (decoder.is("bfi"))
    return decoder.compute(MYTOY_BY_WIDTH(lane_by_lane, inserted, type),
                           {a, decoder.source(2, type), word(3), word(4)});
  if (decoder.is("bmsk"))
    return decoder.compute(lane_by_lane<mask_from>(), {a, word(2), option({"wrap", "clamp"})});
  if (decoder.is("szext"))
    return decoder.compute(MYTOY_BY_INTEGER(lane_by_lane, extended_from, type),
                           {a, word(2), option({"wrap", "clamp"})});
  if (decoder.is("fns")) return decoder.compute(lane_by_lane<nth_set_bit>(), {a, word(2), word(3)});
  if (decoder.is("lop3"))
    return decoder.compute(lane_by_lane<looked_up>(), {a, word(2), word(3), word(4)});
  const int mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  return decoder.compute(lane_by_lane<permuted>(), {a, word(2), word(3), decoder.constant(mode)});
}

}  // namespace

bool decode_bits(Decoder& decoder) {
  if (decoder.which_of({"and", "or", "xor", "not"}) >= 0) {
    decoder.deliver(logic(decoder, decoder.take_type()));
  } else if (decoder.which_of({"shl", "shr", "shf", "cnot", "popc", "clz", "brev", "bfind", "bfe",
                               "bfi", "bmsk", "szext", "fns", "lop3", "prmt"}) >= 0) {
    decoder.deliver(rearrangement(decoder, decoder.take_type()));
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
