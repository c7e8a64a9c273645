// Arithmetic on integers. A value of 16 bits is computed as one of 32.
#include <algorithm>
#include <limits>

#include "../worker.hpp"
#include "decoder.hpp"

namespace emulator {
namespace {

template <typename U>
MYTOY_INLINE U add(U a, U b) {
  return a + b;
}
template <typename U>
MYTOY_INLINE U subtract(U a, U b) {
  return a - b;
}
template <typename U>
MYTOY_INLINE U multiply(U a, U b) {
  return a * b;
}
template <typename U>
MYTOY_INLINE U multiply_add(U a, U b, U c) {
  return a * b + c;
}
template <typename T>
MYTOY_INLINE T least(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
MYTOY_INLINE T most(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
BitsOf<T> distance(T a, T b) {
  return BitsOf<T>(most(a, b)) - least(a, b);
}

template <typename T>
MYTOY_INLINE u64 wide_product(T a, T b) {
  using Wide = std::conditional_t<std::is_signed_v<T>, s64, u64>;
  return Wide{a} * b;
}

template <typename T>
MYTOY_INLINE T high_product(T a, T b) {
  if constexpr (sizeof(T) == 4) return static_cast<T>(wide_product(a, b) >> 32);
  __extension__ using Wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  return static_cast<T>(Wide{a} * b >> 64);
}

u32 upper_half(u32 value) { return value >> 16; }

// A GPU gives the least integer again when it is divided by -1, where a CPU traps.
template <typename T>
T quotient(T a, T b) {
  return std::is_signed_v<T> && b == T(-1) ? -BitsOf<T>(a) : a / b;
}
template <typename T>
T remainder(T a, T b) {
  return std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
}

void divide(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  for (const int lane : EachLane{lanes}) {
    if (get_lane(registers, op.sources[1], lane) == 0)
      throw worker.stop_at(Stop::division_by_zero, op, lane_bits[lane]);
  }
  op.inner(op, registers, lanes, worker);
}

s32 saturated_sum(s32 a, s32 b, s32 sign) {
  using Limits = std::numeric_limits<s32>;
  return static_cast<s32>(std::clamp<s64>(a + s64{sign} * b, Limits::min(), Limits::max()));
}

// Some bits of a word, as a number.
s32 field(u32 word, u32 first, u32 bits, bool is_signed) {
  const u32 at_top = word << (32 - first - bits);
  return is_signed ? static_cast<s32>(at_top) >> (32 - bits)
                   : static_cast<s32>(at_top >> (32 - bits));
}

u32 product_of_24_bits(u32 a, u32 b, bool is_signed, u32 shift) {
  return static_cast<u32>(s64{field(a, 0, 24, is_signed)} * field(b, 0, 24, is_signed) >> shift);
}

// `form` has a bit each for: a is signed, b is signed, a has two halves, b's upper bytes count.
u32 dot_product(u32 a, u32 b, u32 sum, u32 form) {
  const u32 bits = (form & 4) != 0 ? 16 : 8;
  for (u32 i = 0; i < 32 / bits; ++i)
    sum += field(a, bits * i, bits, (form & 1) != 0) *
           field(b, 8 * i + (form & 8) * 2, 8, (form & 2) != 0);
  return sum;
}

// `way` counts add, min and max.
u32 of_both_halves(u32 a, u32 b, u32 way, bool is_signed, bool stays_positive) {
  u32 both = 0;
  for (const u32 first : {0, 16}) {
    const s32 x = field(a, first, 16, is_signed);
    const s32 y = field(b, first, 16, is_signed);
    const s32 half = way == 0 ? x + y : way == 1 ? least(x, y) : most(x, y);
    both |= static_cast<u32>((stays_positive ? most(half, 0) : half) & 0xFFFF) << first;
  }
  return both;
}

u32 distances_of_parts(u32 a, u32 b, u32 c, u32 bits, bool are_summed) {
  u32 all = are_summed ? c : 0;
  for (u32 first = 0; first < 32; first += bits)
    all += distance(field(a, first, bits, false), field(b, first, bits, false))
           << (are_summed ? 0 : first);
  return all;
}

template <typename U>
bool carries(U a, U b, bool carry, bool subtracts) {
  return subtracts ? a < b || (a == b && carry) : a + b < a || (a + b == ~U{0} && carry);
}

Register flag(Decoder& decoder, bool value) { return decoder.constant(value, predicate_type); }

// The last part of add, sub and mad, and of their forms that take or leave a carry.
void finish_sum(Decoder& decoder, Type type, Register a, Register b, bool subtracts) {
  if (decoder.take("sat"))
    return decoder.deliver(decoder.compute(lane_by_lane<saturated_sum>(),
                                           {a, b, decoder.constant(subtracts ? -1 : 1)}));
  const Computation step = subtracts ? MYTOY_BY_WIDTH(vectorised, subtract, type)
                                     : MYTOY_BY_WIDTH(vectorised, add, type);
  const bool takes_carry = decoder.which_of({"addc", "subc", "madc"}) >= 0;
  Register total = decoder.compute(step, {a, b});
  if (takes_carry)
    total = decoder.compute(step, {total, chosen(decoder, decoder.constant(1, type),
                                                 decoder.constant(0, type), decoder.carry_flag())});
  if (decoder.take("cc")) {
    decoder.compute(MYTOY_BY_WIDTH(lane_by_lane, carries, type),
                    {a, b, takes_carry ? decoder.carry_flag() : flag(decoder, false),
                     flag(decoder, subtracts)});
    decoder.last_op().results[0] = decoder.carry_flag();
  }
  decoder.deliver(total);
}

void decode_product(Decoder& decoder, Type type) {
  enum Part { low, high, wide };
  const int part = decoder.take_one_of({"lo", "hi", "wide"});
  require(part >= 0);
  const Register a = decoder.extended(1, type);
  const Register b = decoder.extended(2, type);
  if (decoder.is("mad") && part == low &&
      decoder.instruction().name.find(".cc") == std::string::npos)
    return decoder.deliver(decoder.compute(MYTOY_BY_WIDTH(vectorised, multiply_add, type),
                                           {a, b, decoder.source(3, type)}));

  Register product;
  if (decoder.which_of({"mul24", "mad24"}) >= 0) {
    product = decoder.compute(
        lane_by_lane<product_of_24_bits>(),
        {a, b, flag(decoder, type.is_signed()), decoder.constant(part == high ? 16 : 0)});
  } else if (part == low || type.bits == 16) {
    product = decoder.compute(MYTOY_BY_WIDTH(vectorised, multiply, type), {a, b});
    if (part == high) product = decoder.compute(lane_by_lane<upper_half>(), {product});
  } else if (part == wide) {
    product = decoder.compute(
        type.is_signed() ? vectorised<wide_product<s32>>() : vectorised<wide_product<u32>>(),
        {a, b});
  } else {
    product = decoder.compute(MYTOY_BY_INTEGER(lane_by_lane, high_product, type), {a, b});
  }
  if (part == wide) type.bits *= 2;
  if (decoder.which_of({"mul", "mul24"}) >= 0) return decoder.deliver(product);
  finish_sum(decoder, type, product, decoder.source(3, type), false);
}

// For the instructions that take several values from one word.
bool decode_packed(Decoder& decoder) {
  const auto word = [&](std::size_t number) { return decoder.source(number, u32_type); };
  const int way = decoder.which_of({"add", "min", "max"});
  if (const int halves = way < 0 ? -1 : decoder.take_one_of({"u16x2", "s16x2"}); halves >= 0) {
    decoder.deliver(
        decoder.compute(lane_by_lane<of_both_halves>(),
                        {word(1), word(2), decoder.constant(way), flag(decoder, halves == 1),
                         flag(decoder, decoder.take("relu"))}));
  } else if (decoder.which_of({"dp4a", "dp2a"}) >= 0) {
    u32 form = decoder.take_type().is_signed() ? 1 : 0;
    form += (decoder.take_type().is_signed() ? 2 : 0) + (decoder.is("dp2a") ? 4 : 0) +
            (decoder.take_one_of({"lo", "hi"}) == 1 ? 8 : 0);
    require(form < 8 || decoder.is("dp2a"));
    decoder.deliver(decoder.compute(lane_by_lane<dot_product>(),
                                    {word(1), word(2), word(3), decoder.constant(form)}));
  } else if (decoder.which_of({"vabsdiff2", "vabsdiff4"}) >= 0) {
    decoder.take_all({"u32"});
    decoder.deliver(decoder.compute(
        lane_by_lane<distances_of_parts>(),
        {word(1), word(2), word(3), decoder.constant(decoder.is("vabsdiff2") ? 16 : 8),
         flag(decoder, decoder.take("add"))}));
  } else {
    return false;
  }
  return true;
}

// For the instructions whose result depends on the upper bits of their operands.
Register compare_or_divide(Decoder& decoder, Type type) {
  const Register a = decoder.extended(1, type);
  const Register zero = decoder.constant(0, type);
  if (decoder.is("neg"))
    return decoder.compute(MYTOY_BY_WIDTH(vectorised, subtract, type), {zero, a});
  if (decoder.is("abs"))
    return decoder.compute(MYTOY_BY_INTEGER(lane_by_lane, distance, type), {a, zero});
  const Register b = decoder.extended(2, type);
  if (decoder.is("sad"))
    return sum_of(decoder, decoder.compute(MYTOY_BY_INTEGER(lane_by_lane, distance, type), {a, b}),
                  decoder.source(3, type));
  if (decoder.which_of({"div", "rem"}) >= 0) {
    const Register result =
        decoder.compute(decoder.is("div") ? MYTOY_BY_INTEGER(lane_by_lane, quotient, type)
                                          : MYTOY_BY_INTEGER(lane_by_lane, remainder, type),
                        {a, b});
    decoder.last_op().inner = std::exchange(decoder.last_op().run, divide);
    return result;
  }
  const Computation larger = MYTOY_BY_INTEGER(vectorised, most, type);
  const Register extreme = decoder.compute(
      decoder.is("max") ? larger : MYTOY_BY_INTEGER(vectorised, least, type), {a, b});
  return decoder.take("relu") ? decoder.compute(larger, {extreme, zero}) : extreme;
}

}  // namespace

Register sum_of(Decoder& decoder, Register a, Register b) {
  return decoder.compute(a.width == 8 ? vectorised<add<u64>>() : vectorised<add<u32>>(), {a, b});
}

bool decode_integer(Decoder& decoder) {
  if (decode_packed(decoder)) return true;
  if (const int sum = decoder.which_of({"add", "addc", "sub", "subc"}); sum >= 0) {
    const Type type = decoder.take_type();
    finish_sum(decoder, type, decoder.source(1, type), decoder.source(2, type), sum >= 2);
  } else if (decoder.which_of({"mul", "mad", "madc", "mul24", "mad24"}) >= 0) {
    decode_product(decoder, decoder.take_type());
  } else if (decoder.which_of({"neg", "abs", "sad", "div", "rem", "min", "max"}) >= 0) {
    decoder.deliver(compare_or_divide(decoder, decoder.take_type()));
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
