// Arithmetic on floats and doubles.
#include "reals.hpp"

#include <cfenv>
#include <limits>

#include "decoder.hpp"

namespace emulator {
namespace {

template <typename T>
MYTOY_INLINE T real_sum(T a, T b) {
  return settled(a + b, b, a);
}
template <typename T>
MYTOY_INLINE T real_difference(T a, T b) {
  return settled(a - b, b, a);
}
template <typename T>
MYTOY_INLINE T real_product(T a, T b) {
  return settled(a * b, b, a);
}
template <typename T>
MYTOY_INLINE T real_quotient(T a, T b) {
  return settled(a / b, a, b);
}
template <typename T>
MYTOY_INLINE T fused(T a, T b, T c) {
  return settled(std::fma(a, b, c), b, c, a);
}
template <typename T>
MYTOY_INLINE T root(T a) {
  return settled(std::sqrt(a), a);
}
template <typename T>
MYTOY_INLINE T opposite(T a) {
  return settled(-a, a);
}
template <typename T>
MYTOY_INLINE T magnitude(T a) {
  return settled(std::fabs(a), a);
}
template <typename T>
T with_sign_of(T sign, T a) {
  return std::copysign(a, sign);
}
template <typename T>
MYTOY_INLINE T from_0_to_1(T a) {
  return a > 1 ? 1 : a > 0 ? a : 0;
}

// With .ftz, a result is flushed if it would be subnormal before it is rounded to fewer bits. Twice
// the result has all of its bits.
MYTOY_INLINE float unless_tiny(float result, float twice) {
  return std::fabs(twice) < 2 * std::numeric_limits<float>::min() ? std::copysign(0.0F, result)
                                                                  : settled(result);
}
MYTOY_INLINE float flushed_product(float a, float b) { return unless_tiny(a * b, 2 * a * b); }
MYTOY_INLINE float flushed_fused(float a, float b, float c) {
  return unless_tiny(std::fma(a, b, c), std::fma(2 * a, b, 2 * c));
}
float flushed_quotient(float a, float b) { return unless_tiny(a / b, 2 * a / b); }

// A number wins over a NaN, and -0 is less than 0.
template <typename T>
MYTOY_INLINE T extreme(T a, T b, bool is_most) {
  const auto x = bit_cast<BitsOf<T>>(a);
  const auto y = bit_cast<BitsOf<T>>(b);
  const T of_numbers = a == b ? bit_cast<T>(is_most ? x & y : x | y) : (a < b) == is_most ? b : a;
  return settled(std::isnan(a) ? b : std::isnan(b) ? a : of_numbers, b, a);
}
template <typename T>
MYTOY_INLINE T real_least(T a, T b) {
  return extreme(a, b, false);
}
template <typename T>
MYTOY_INLINE T real_most(T a, T b) {
  return extreme(a, b, true);
}

float unusual_extreme(float a, float b, bool is_most, bool keeps_nan, bool multiplies_signs) {
  if (keeps_nan && std::isunordered(a, b)) return settled(a + b);
  if (!multiplies_signs) return extreme(a, b, is_most);
  const float larger = extreme(std::fabs(a), std::fabs(b), is_most);
  return settled(std::signbit(a) == std::signbit(b) ? larger : -larger);
}

// A GPU takes these from tables. Here they are rounded from a double, which is within their error.
float approximate(float a, u32 function) {
  const double x = a;
  const double result = function == 0   ? 1 / std::sqrt(x)
                        : function == 1 ? std::sin(x)
                        : function == 2 ? std::cos(x)
                        : function == 3 ? std::log2(x)
                        : function == 4 ? std::exp2(x)
                                        : std::tanh(x);
  return settled(static_cast<float>(result));
}

// It multiplies by the reciprocal, which is 0 for a huge divisor.
float quick_quotient(float a, float b) {
  return settled(std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
}

double reciprocal_root(double a) { return settled(1 / std::sqrt(a), a); }

// The first guess of a longer computation. It reads and writes only the upper word of a double.
double coarse_reciprocal(double a, bool of_root) {
  const auto upper_word = [](double x) {
    const bool is_subnormal = std::fabs(x) < std::numeric_limits<double>::min();
    return bit_cast<double>(bit_cast<u64>(x) & (is_subnormal ? u64{1} << 63 : ~u64{0} << 32));
  };
  const double result = 1 / (of_root ? std::sqrt(upper_word(a)) : upper_word(a));
  return std::isnan(result) || std::isnan(a) ? bit_cast<double>(u64{0x7FFFFFFF} << 32)
                                             : upper_word(result);
}

void run_rounded(const Op& op, char* registers, Lanes lanes, Worker& worker) {
  const int usual = std::fegetround();
  std::fesetround(static_cast<int>(op.value));
  op.inner(op, registers, lanes, worker);
  std::fesetround(usual);
}

// One instruction, while it is decoded.
class RealInstruction {
 public:
  explicit RealInstruction(Decoder& decoder)
      : decoder_(decoder), type_(decoder.take_type()), flushes_(decoder.take("ftz")) {}

  void decode() {
    const int rounding = decoder_.take_one_of({"rn", "rz", "rm", "rp"});
    Register result = compute();
    if (rounding > 0) round_last_op(decoder_, rounding);
    if (flushes_ && type_ == f32_type) result = flushed(decoder_, result);
    decoder_.deliver(decoder_.take("sat") ? saturated(decoder_, result) : result);
  }

 private:
  Register operand(std::size_t number) {
    const Register value = decoder_.source(number, type_);
    return flushes_ && type_ == f32_type ? flushed(decoder_, value) : value;
  }
  Register option(bool value) { return decoder_.constant(value, predicate_type); }
  Register opposite_of(Register value) {
    return decoder_.compute(MYTOY_BY_REAL(vectorised, opposite, type_), {value});
  }

  Register compute() {
    const bool is_approximate = decoder_.take("approx");
    if (const std::optional<Fusion::Product> product =
            decoder_.fusion.product_in(decoder_.position()))
      return fuse(*product);
    const Register a = operand(1);
    if (decoder_.is("neg")) return opposite_of(a);
    if (decoder_.is("abs"))
      return decoder_.compute(MYTOY_BY_REAL(vectorised, magnitude, type_), {a});
    if (decoder_.is("sqrt")) return decoder_.compute(MYTOY_BY_REAL(vectorised, root, type_), {a});
    if (type_ == f64_type && flushes_ && decoder_.which_of({"rcp", "rsqrt"}) >= 0)
      return decoder_.compute(lane_by_lane<coarse_reciprocal>(), {a, option(decoder_.is("rsqrt"))});
    if (type_ == f64_type && decoder_.is("rsqrt"))
      return decoder_.compute(lane_by_lane<reciprocal_root>(), {a});
    if (decoder_.is("rcp")) {
      const Register one =
          decoder_.constant(type_ == f64_type ? bit_cast<u64>(1.0) : bit_cast<u32>(1.0F), type_);
      return decoder_.compute(MYTOY_BY_REAL(vectorised, real_quotient, type_), {one, a});
    }
    if (const int function = decoder_.which_of({"rsqrt", "sin", "cos", "lg2", "ex2", "tanh"});
        function >= 0)
      return decoder_.compute(lane_by_lane<approximate>(), {a, decoder_.constant(function)});
    const Register b = operand(2);
    return is_approximate && decoder_.is("div")
               ? decoder_.compute(lane_by_lane<quick_quotient>(), {a, b})
               : compute_from(a, b);
  }

  Register compute_from(Register a, Register b) {
    if (decoder_.is("add"))
      return decoder_.compute(MYTOY_BY_REAL(vectorised, real_sum, type_), {a, b});
    if (decoder_.is("sub"))
      return decoder_.compute(MYTOY_BY_REAL(vectorised, real_difference, type_), {a, b});
    if (decoder_.is("copysign"))
      return decoder_.compute(MYTOY_BY_REAL(lane_by_lane, with_sign_of, type_), {a, b});
    if (decoder_.is("mul")) {
      if (decoder_.fusion.is_fused(decoder_.position()))
        decoder_.fusion.factors[decoder_.position()] = {kept(a, 1), kept(b, 2)};
      return decoder_.compute(
          flushes_ ? vectorised<flushed_product>() : MYTOY_BY_REAL(vectorised, real_product, type_),
          {a, b});
    }
    if (decoder_.is("div")) {
      decoder_.take("full");
      return decoder_.compute(flushes_ ? lane_by_lane<flushed_quotient>()
                                       : MYTOY_BY_REAL(vectorised, real_quotient, type_),
                              {a, b});
    }
    if (decoder_.which_of({"fma", "mad"}) >= 0) return fused_from(a, b, operand(3));

    require(decoder_.instruction().operands.size() == 3);
    const bool keeps_nan = decoder_.take("NaN");
    const bool multiplies_signs = decoder_.take("xorsign") && decoder_.take("abs");
    if (keeps_nan || multiplies_signs)
      return decoder_.compute(
          lane_by_lane<unusual_extreme>(),
          {a, b, option(decoder_.is("max")), option(keeps_nan), option(multiplies_signs)});
    return decoder_.compute(decoder_.is("max") ? MYTOY_BY_REAL(vectorised, real_most, type_)
                                               : MYTOY_BY_REAL(vectorised, real_least, type_),
                            {a, b});
  }

  // A register that will still hold the factor when the sum comes.
  Register kept(Register factor, std::size_t number) {
    if (!flushes_ && !decoder_.fusion.may_change(decoder_.operand(number))) return factor;
    return lasting_copy_of(decoder_, factor);
  }

  Register fuse(const Fusion::Product& product) {
    auto [a, b] = decoder_.fusion.factors[product.mul];
    Register c = operand(3 - product.operand);
    if (product.is_negated != (decoder_.is("sub") && product.operand == 2)) a = opposite_of(a);
    if (decoder_.is("sub") && product.operand == 1) c = opposite_of(c);
    return fused_from(a, b, c);
  }

  Register fused_from(Register a, Register b, Register c) {
    return decoder_.compute(
        flushes_ ? vectorised<flushed_fused>() : MYTOY_BY_REAL(vectorised, fused, type_),
        {a, b, c});
  }

  Decoder& decoder_;
  Type type_;
  bool flushes_;
};

}  // namespace

Register flushed(Decoder& decoder, Register value) {
  return decoder.compute(vectorised<without_subnormal>(), {value});
}

Register saturated(Decoder& decoder, Register value) {
  return decoder.compute(
      value.width == 8 ? lane_by_lane<from_0_to_1<double>>() : vectorised<from_0_to_1<float>>(),
      {value});
}

void round_last_op(Decoder& decoder, int mode) {
  Op& op = decoder.last_op();
  op.inner = std::exchange(op.run, run_rounded);
  op.value = std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[mode];
}

bool decode_real(Decoder& decoder) {
  if (!decoder.has_real_type() ||
      decoder.which_of({"add", "sub", "mul", "div", "fma", "mad", "neg", "abs", "min", "max",
                        "copysign", "sqrt", "rcp", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"}) <
          0)
    return false;
  RealInstruction(decoder).decode();
  return true;
}

}  // namespace emulator
