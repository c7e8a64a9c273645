// The instruction cvt, between integers and reals of all sizes.
#include <algorithm>

#include "decoder.hpp"
#include "reals.hpp"

namespace emulator {
namespace {

// A cast through `Narrow`, which extends its sign if it has one.
template <typename Narrow, typename From, typename To>
MYTOY_INLINE To cast(From a) {
  return static_cast<To>(static_cast<Narrow>(a));
}

// Clang's conversion gives -0 when it rounds down. Without `volatile`, Clang drops the fabs.
template <typename Real>
Real from_unsigned(u64 a) {
  const volatile Real real = static_cast<Real>(a);
  return std::fabs(real);
}

u64 clamped(u64 a, bool is_signed, s64 least, u64 most) {
  return is_signed && static_cast<s64>(a) < 0 ? std::max(static_cast<s64>(a), least)
                                              : std::min(a, most);
}

// `mode` counts to nearest, towards zero, down and up. The host's own rounding mode plays no part.
template <typename Real>
Real whole(Real a, u32 mode) {
  if (mode > 0)
    return settled(mode == 1 ? std::trunc(a) : mode == 2 ? std::floor(a) : std::ceil(a), a);
  return settled(std::fabs(a - std::trunc(a)) == Real{0.5} ? 2 * std::round(a / 2) : std::round(a),
                 a);
}

// A GPU clamps a number to the range of the integer type.
template <typename Real>
u64 to_integer(Real a, u32 mode, s64 least, u64 most, u64 for_nan) {
  if (std::isnan(a)) return for_nan;
  if (mode != 1) a = whole(a, mode);
  if (a < 0) return a <= -0x1p63 ? least : std::max(static_cast<s64>(a), least);
  return a >= 0x1p64 ? most : std::min(static_cast<u64>(a), most);
}

template <typename Real>
Real same_real(Real a) {
  return settled(a, a);
}

Register least_of(Decoder& decoder, Type type) {
  return decoder.constant(type.is_signed() ? ~u64{0} << (type.bits - 1) : 0, u64_type);
}
Register most_of(Decoder& decoder, Type type) {
  return decoder.constant(~u64{0} >> (64 - type.bits + (type.is_signed() ? 1 : 0)), u64_type);
}

Register between_integers(Decoder& decoder, Register value, Type from, Type to) {
  if (!decoder.take("sat")) return resized(decoder, value, from, to.bits == 64 ? 8 : 4);
  return decoder.compute(
      lane_by_lane<clamped>(),
      {resized(decoder, value, from, 8), decoder.constant(from.is_signed(), predicate_type),
       least_of(decoder, to), most_of(decoder, to)});
}

Register integer_to_real(Decoder& decoder, Register value, Type from, Type to) {
  if (from.bits < 32 || (from.bits == 32 && from.is_signed()))
    return decoder.compute(
        to == f64_type ? vectorised<cast<s32, s32, double>>() : vectorised<cast<s32, s32, float>>(),
        {resized(decoder, value, from, 4)});
  const Computation of_signed = to == f64_type ? lane_by_lane<cast<s64, s64, double>>()
                                               : lane_by_lane<cast<s64, s64, float>>();
  return decoder.compute(
      from.is_signed() ? of_signed : MYTOY_BY_REAL(lane_by_lane, from_unsigned, to),
      {resized(decoder, value, from, 8)});
}

}  // namespace

Register converted_real(Decoder& decoder, Register value, Type from, Type to) {
  const int mode = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (!to.is_real()) {
    decoder.take("sat");
    const u64 for_nan = from == f64_type || to.bits == 64 ? u64{1} << (to.bits - 1) : 0;
    return decoder.compute(MYTOY_BY_REAL(lane_by_lane, to_integer, from),
                           {value, decoder.constant(mode), least_of(decoder, to),
                            most_of(decoder, to), decoder.constant(for_nan, u64_type)});
  }
  if (mode >= 0)
    return decoder.compute(MYTOY_BY_REAL(lane_by_lane, whole, to), {value, decoder.constant(mode)});
  if (from == to) return decoder.compute(MYTOY_BY_REAL(lane_by_lane, same_real, to), {value});
  return decoder.compute(to == f64_type ? vectorised<cast<float, float, double>>()
                                        : vectorised<cast<double, double, float>>(),
                         {value});
}

// A register may be wider than the type of the value that it holds.
Register resized(Decoder& decoder, Register value, Type type, int width) {
  const auto convert = [&](const Computation& computation) {
    value = decoder.compute(computation, {value}, Op::copy);
  };
  if (value.width == 8 && (type.bits < 64 || width == 4))
    convert(vectorised<cast<u32, u64, u32>>());
  if (type.bits == 8)
    convert(type.is_signed() ? vectorised<cast<std::int8_t, u32, u32>>()
                             : vectorised<cast<std::uint8_t, u32, u32>>());
  if (type.bits == 16)
    convert(type.is_signed() ? vectorised<cast<std::int16_t, u32, u32>>()
                             : vectorised<cast<std::uint16_t, u32, u32>>());
  if (value.width == 4 && width == 8)
    convert(type.is_signed() ? vectorised<cast<s32, u32, u64>>()
                             : vectorised<cast<u32, u32, u64>>());
  require(value.width == width);
  return value;
}

bool decode_conversion(Decoder& decoder) {
  if (!decoder.is("cvt")) return false;
  const Type to = decoder.take_type();
  const Type from = decoder.take_type();
  const bool flushes = decoder.take("ftz");
  const int rounding = decoder.take_one_of({"rn", "rz", "rm", "rp"});
  Register value = decoder.source(1, from);
  if (flushes && from == f32_type)
    value = flushed(decoder, decoder.compute(lane_by_lane<same_real<float>>(), {value}));

  value = from.is_real() ? converted_real(decoder, value, from, to)
          : to.is_real() ? integer_to_real(decoder, value, from, to)
                         : between_integers(decoder, value, from, to);
  if (to.is_real()) {
    if (rounding > 0) round_last_op(decoder, rounding);
    if (flushes && to == f32_type) value = flushed(decoder, value);
    decoder.deliver(decoder.take("sat") ? saturated(decoder, value) : value);
  } else {
    decoder.deliver(resized(decoder, value, to, decoder.result(decoder.operand(0), to).width));
  }
  return true;
}

}  // namespace emulator
