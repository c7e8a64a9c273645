// Arithmetic, comparisons and conversions of 16-bit floats, alone and in pairs.
#include "../half_floats.hpp"
#include "accesses.hpp"
#include "reading.hpp"
#include "reals.hpp"

namespace emulator {
namespace {

// What an instruction's modifiers say. An Op gets it as a constant.
struct HalfRecipe {
  bool is_bfloat : 1, is_pair : 1, flushes : 1, saturates : 1, is_relu : 1, is_finite : 1;
  bool keeps_nan : 1, multiplies_signs : 1;
  unsigned
      operation : 8;  // a HalfOperation, or a rounding, or the relations for which a test holds
  unsigned yes : 16;  // what such a test then gives

  HalfFormat format() const { return is_bfloat ? bfloat_format : half_format; }
  u32 flush(u32 bits) const {
    return flushes && (bits & format().infinity()) == 0 ? bits & 0x8000 : bits;
  }
  double value_of(u32 bits) const { return format().widened(flush(bits & 0xFFFF)); }
  u32 bits_of(double value, int mode = 0) const {
    if (saturates) value = value > 1 ? 1 : value > 0 ? value : 0;
    if (is_relu && value <= 0) value = 0;
    // As with floats, a result is flushed if it is tiny before it loses bits as a subnormal number.
    const u32 twice = flushes ? format().rounded(2 * value, mode) : 0;
    if (flushes && (twice & 0x7FFF) < 2U << format().fraction_bits) return twice & 0x8000;
    const u32 bits = format().rounded(value, mode);
    return is_finite && (bits & 0x7FFF) == format().infinity() ? bits - 1 : bits;
  }
};

enum HalfOperation {
  half_add,
  half_sub,
  half_mul,
  half_fma,
  half_neg,
  half_abs,
  half_min,
  half_max,
  half_ex2,
  half_tanh
};

// A sum whose last bit is set if it is not exact. So rounding it again, to fewer bits, is right.
double sum_to_round(double a, double b) {
  const double sum = a + b;
  const double part = sum - a;
  const double error = (a - (sum - part)) + (b - part);
  if (!std::isfinite(sum) || error == 0 || (bit_cast<u64>(sum) & 1) != 0) return sum;
  return bit_cast<double>(bit_cast<u64>(sum) + ((error > 0) == (sum > 0) ? 1 : -1));
}

double half_extreme(HalfRecipe recipe, double a, double b, bool is_negative) {
  if (recipe.keeps_nan && std::isunordered(a, b)) return a + b;
  if (recipe.multiplies_signs) a = std::fabs(a), b = std::fabs(b);
  const bool is_first_less = a < b || (a == b && std::signbit(a));
  const double chosen =
      std::isnan(a) || (!std::isnan(b) && is_first_less == (recipe.operation == half_max)) ? b : a;
  return recipe.multiplies_signs && is_negative ? -chosen : chosen;
}

// A product of two such floats is exact as a double.
u32 half_result(HalfRecipe recipe, u32 x, u32 y, u32 z) {
  const double a = recipe.value_of(x), b = recipe.value_of(y);
  switch (recipe.operation) {
    case half_add:
      return recipe.bits_of(sum_to_round(a, b));
    case half_sub:
      return recipe.bits_of(sum_to_round(a, -b));
    case half_mul:
      return recipe.bits_of(a * b);
    case half_fma:
      return recipe.bits_of(sum_to_round(a * b, recipe.value_of(z)));
    case half_neg:
      return recipe.bits_of(-a);
    case half_abs:
      return recipe.bits_of(std::fabs(a));
    case half_ex2:
      return recipe.bits_of(std::exp2(a));
    case half_tanh:
      return recipe.bits_of(std::tanh(a));
    default:
      return recipe.bits_of(half_extreme(recipe, a, b, ((x ^ y) & 0x8000) != 0));
  }
}

// The relations are less, equal, greater and unordered.
u32 half_test(HalfRecipe recipe, u32 x, u32 y, u32 /*z*/) {
  const double a = recipe.value_of(x), b = recipe.value_of(y);
  return (recipe.operation & (a < b ? 1 : a == b ? 2 : a > b ? 4 : 8)) != 0 ? recipe.yes : 0;
}

template <u32 (*function)(HalfRecipe, u32, u32, u32)>
u32 for_each_half(u32 a, u32 b, u32 c, u32 bits) {
  const auto recipe = bit_cast<HalfRecipe>(bits);
  return function(recipe, a, b, c) |
         (recipe.is_pair ? function(recipe, a >> 16, b >> 16, c >> 16) << 16 : 0);
}

template <typename Bits, bool is_bfloat>
Bits add_halves(Bits old, Bits b, Bits /*c*/) {
  HalfRecipe recipe{};
  recipe.is_bfloat = is_bfloat;
  recipe.is_pair = sizeof(Bits) == 4;
  return static_cast<Bits>(for_each_half<half_result>(old, b, 0, bit_cast<u32>(recipe)));
}

bool has_any_of(u32 value, u32 bits) { return (value & bits) != 0; }
MYTOY_INLINE u32 pair_of(u32 upper, u32 lower) { return upper << 16 | (lower & 0xFFFF); }
MYTOY_INLINE u32 nearest_bfloat(u32 bits) {
  return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <typename Real>
u32 narrowed(Real value, u32 bits) {
  const auto recipe = bit_cast<HalfRecipe>(bits);
  if (sizeof(Real) == 4 || !std::isnan(value)) return recipe.bits_of(value, recipe.operation);
  // The NaN of a double keeps its sign and its first bits.
  const auto nan = bit_cast<u64>(quieted(value));
  return (nan >> 63 << 15) | recipe.format().infinity() |
         nan << 12 >> (64 - recipe.format().fraction_bits);
}

double half_as_double(u32 bits) {
  if ((bits & 0x7FFF) <= half_format.infinity()) return from_half(bits);
  return quieted(
      bit_cast<double>(u64{bits} >> 15 << 63 | u64{0x7FF} << 52 | u64{bits & 0x3FF} << 42));
}

u32 from_whole(u64 value, bool is_signed, u32 bits) {
  const double upper = is_signed ? static_cast<double>(static_cast<s64>(value) >> 32)
                                 : static_cast<double>(value >> 32);
  return narrowed(value == 0 ? 0.0 : sum_to_round(upper * 0x1p32, static_cast<u32>(value)), bits);
}

// A tf32 is a float with 10 bits of fraction. `mode` counts away from zero at a tie, to even at a
// tie, and towards zero.
u32 to_tf32(u32 bits, u32 mode) {
  const bool is_finite = (bits & 0x7F800000) != 0x7F800000;
  if (!is_finite && mode > 0 && bits << 9 != 0) return 0x7FFFE000;
  return (bits + (!is_finite || mode == 2 ? 0
                  : mode == 0             ? 0x1000
                                          : 0xFFF + (bits >> 13 & 1))) &
         ~0x1FFFU;
}

// One instruction, while it is decoded.
class HalfInstruction {
 public:
  explicit HalfInstruction(Decoder& decoder) : decoder_(decoder) {
    recipe_.flushes = decoder.take("ftz");
    recipe_.saturates = decoder.take("sat");
    recipe_.is_relu = decoder.take("relu");
    recipe_.is_finite = decoder.take("satfinite");
  }

  void decode_arithmetic(int operation) {
    take_format();
    decoder_.take_all({"rn", "approx"});
    recipe_.keeps_nan = decoder_.take("NaN");
    recipe_.multiplies_signs = decoder_.take("xorsign") && decoder_.take("abs");
    std::array<Register, 3> values{};
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = operand(std::min(i + 1, decoder_.instruction().operands.size() - 1));
    if (const std::optional<Fusion::Product> product =
            decoder_.fusion.product_in(decoder_.position())) {
      const auto [a, b] = decoder_.fusion.factors[product->mul];
      const Register c = values[2 - product->operand];
      const bool subtracts = operation == half_sub;
      values = {product->is_negated != (subtracts && product->operand == 2) ? opposite_of(a) : a, b,
                subtracts && product->operand == 1 ? opposite_of(c) : c};
      operation = half_fma;
    }
    if (operation == half_mul && decoder_.fusion.is_fused(decoder_.position()))
      decoder_.fusion.factors[decoder_.position()] = {lasting_copy_of(decoder_, values[0]),
                                                      lasting_copy_of(decoder_, values[1])};
    recipe_.operation = operation;
    decoder_.deliver(decoder_.compute(lane_by_lane<for_each_half<half_result>>(),
                                      {values[0], values[1], values[2], recipe()}));
  }

  void decode_test() {
    const bool gives_integer = decoder_.take_one_of({"u16", "s16", "u32", "s32"}) >= 0;
    take_format();
    if (decoder_.is("set") && !gives_integer) take_format();
    const int relation = decoder_.take_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                                               "ltu", "equ", "leu", "gtu", "neu", "geu"});
    require(relation >= 0);
    recipe_.operation = relation + 1;
    recipe_.yes = gives_integer ? 0xFFFF : recipe_.format().one();
    const Register a = operand(1);
    const Register holds =
        decoder_.compute(lane_by_lane<for_each_half<half_test>>(), {a, operand(2), a, recipe()});
    if (decoder_.is("set"))
      return decoder_.deliver(gives_integer && !recipe_.is_pair
                                  ? resized(decoder_, holds, {Type::signed_integer, 16}, 4)
                                  : holds);
    const std::vector<ptx::Operand> results = decoder_.items_of(0);
    require(results.size() == (recipe_.is_pair ? 2U : 1U));
    for (std::size_t i = 0; i < results.size(); ++i)
      decoder_.deliver(decoder_.compute(lane_by_lane<has_any_of>(),
                                        {holds, decoder_.constant(0xFFFFU << 16 * i)}),
                       results[i]);
  }

  void decode_atomic() {
    take_format();
    require(decoder_.take("add") && decoder_.take("noftz"));
    const Address window = take_window(decoder_);
    const Ordering ordering = take_ordering(decoder_);
    using u16 = std::uint16_t;
    const Handler run = recipe_.is_pair
                            ? (recipe_.is_bfloat ? run_atomic<u32, add_halves<u32, true>>
                                                 : run_atomic<u32, add_halves<u32, false>>)
                            : (recipe_.is_bfloat ? run_atomic<u16, add_halves<u16, true>>
                                                 : run_atomic<u16, add_halves<u16, false>>);
    if (ordering.releases) emit_fence(decoder_, ordering.scope);
    const std::size_t address = decoder_.is("atom") ? 1 : 0;
    const Register old = emit_atomic(decoder_, run, window, decoder_.operand(address),
                                     {Type::untyped, recipe_.is_pair ? 32 : 16},
                                     operand(address + 1), decoder_.constant(0));
    decoder_.last_op().scope = ordering.scope;
    decoder_.last_op().acquires = ordering.acquires;
    decoder_.last_op().is_reduction = drops_old_value(decoder_);
    if (decoder_.is("atom")) decoder_.deliver(old);
  }

  // The type of the result is the last but one in the name.
  void decode_conversion() {
    const std::string& name = decoder_.instruction().name;
    const std::size_t last = name.rfind('.');
    if (decoder_.take("tf32") && decoder_.take("f32")) {
      const int mode = decoder_.take_one_of({"rna", "rn", "rz"});
      require(mode >= 0 && !recipe_.is_relu && !recipe_.is_finite);
      return decoder_.deliver(
          decoder_.compute(lane_by_lane<to_tf32>(), {operand(1), decoder_.constant(mode)}));
    }
    const bool is_from_half = name.find("f16", last) != name.npos;
    const bool is_to_half = name.find("f16") < last;
    if (is_to_half) take_format();
    const HalfRecipe target = recipe_;
    if (is_from_half) take_format();
    require(!is_from_half || !recipe_.is_pair);
    if (!is_to_half && !recipe_.is_bfloat && decoder_.take("f64"))
      return decoder_.deliver(decoder_.compute(lane_by_lane<half_as_double>(), {operand(1)}));
    const Type from = is_from_half ? f32_type : decoder_.take_type();
    Register value = is_from_half ? decoder_.compute(recipe_.is_bfloat ? vectorised<from_bfloat>()
                                                                       : vectorised<from_half>(),
                                                     {operand(1)})
                                  : decoder_.source(1, from);
    if (!is_to_half) {
      const Type to = decoder_.take_type();
      if (!(to == f32_type)) value = converted_real(decoder_, value, from, to);
      if (to.is_real())
        return decoder_.deliver(recipe_.saturates ? saturated(decoder_, value) : value);
      return decoder_.deliver(
          resized(decoder_, value, to, decoder_.result(decoder_.operand(0), to).width));
    }
    if (is_from_half) value = converted_real(decoder_, value, from, from);
    recipe_ = target;
    recipe_.operation = std::max(decoder_.take_one_of({"rn", "rz", "rm", "rp"}), 0);
    value = narrow(value, from);
    if (recipe_.is_pair)
      value =
          decoder_.compute(vectorised<pair_of>(), {value, narrow(decoder_.source(2, from), from)});
    decoder_.deliver(value);
  }

 private:
  void take_format() {
    const int format = decoder_.take_one_of({"f16", "bf16", "f16x2", "bf16x2"});
    require(format >= 0);
    recipe_.is_bfloat = format % 2 == 1;
    recipe_.is_pair = format >= 2;
  }
  Register recipe() { return decoder_.constant(bit_cast<u32>(recipe_)); }
  Register operand(std::size_t number) { return decoder_.source(number, u32_type); }

  static MYTOY_INLINE u32 with_other_signs(u32 a) { return a ^ 0x80008000; }
  Register opposite_of(Register value) {
    return decoder_.compute(vectorised<with_other_signs>(), {value});
  }

  Register narrow(Register value, Type from) {
    if (!from.is_real())
      return decoder_.compute(lane_by_lane<from_whole>(),
                              {resized(decoder_, value, from, 8),
                               decoder_.constant(from.is_signed(), predicate_type), recipe()});
    if (from == f32_type && recipe_.is_bfloat && recipe_.operation == 0 && !recipe_.is_relu &&
        !recipe_.is_finite && !recipe_.flushes)
      return decoder_.compute(vectorised<nearest_bfloat>(), {value});
    return decoder_.compute(MYTOY_BY_REAL(lane_by_lane, narrowed, from), {value, recipe()});
  }

  Decoder& decoder_;
  HalfRecipe recipe_{};
};

}  // namespace

bool decode_half(Decoder& decoder) {
  if (!name_has(decoder.instruction(), "f16") && !name_has(decoder.instruction(), ".tf32"))
    return false;
  const int operation =
      decoder.which_of({"add", "sub", "mul", "fma", "neg", "abs", "min", "max", "ex2", "tanh"});
  if (operation >= 0) {
    HalfInstruction(decoder).decode_arithmetic(operation);
  } else if (decoder.which_of({"set", "setp"}) >= 0) {
    HalfInstruction(decoder).decode_test();
  } else if (decoder.which_of({"atom", "red"}) >= 0) {
    HalfInstruction(decoder).decode_atomic();
  } else if (decoder.is("cvt")) {
    HalfInstruction(decoder).decode_conversion();
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
