// Comparisons, predicates, and choices between two values.
#include <cmath>

#include "decoder.hpp"

namespace emulator {
namespace {

template <typename T>
MYTOY_INLINE bool is_equal(T a, T b) {
  return a == b;
}
template <typename T>
MYTOY_INLINE bool is_less(T a, T b) {
  return a < b;
}
template <typename T>
MYTOY_INLINE bool is_at_most(T a, T b) {
  return a <= b;
}
template <typename T>
bool is_apart(T a, T b) {
  return a < b || b < a;
}
template <typename T>
bool are_numbers(T a, T b) {
  return !std::isunordered(a, b);
}
template <typename U>
MYTOY_INLINE U choose(U if_true, U if_false, bool condition) {
  return condition ? if_true : if_false;
}

// `classes` has a bit each for NaN, infinite, subnormal and the rest, which includes 0.
template <typename T>
bool is_in_classes(T a, u32 classes) {
  const u32 own = std::isnan(a)                        ? 1
                  : std::isinf(a)                      ? 2
                  : std::fpclassify(a) == FP_SUBNORMAL ? 4
                                                       : 8;
  return (classes & own) != 0;
}

void choose_predicates(const Op& op, char* registers, Lanes lanes, Worker& /*worker*/) {
  const auto source = [&](int number) {
    return read_as<Lanes>(registers + op.sources[number].offset);
  };
  write_predicate(registers + op.results[0].offset,
                  (source(0) & source(2)) | (source(1) & ~source(2)), lanes);
}

// Each comparison is one of five, with its operands swapped or its result negated.
Register compared(Decoder& decoder, Type type, int relation, Register a, Register b) {
  enum Basic { equal, less, at_most, apart, numbers };
  struct Recipe {
    Basic basic;
    bool swaps, negates;
  };
  constexpr Recipe of_integers[] = {{equal, false, false}, {equal, false, true},
                                    {less, false, false},  {less, true, true},
                                    {less, true, false},   {less, false, true}};
  constexpr Recipe of_reals[] = {
      {equal, false, false},   {apart, false, false},  {less, false, false},
      {at_most, false, false}, {less, true, false},    {at_most, true, false},
      {apart, false, true},    {equal, false, true},   {at_most, true, true},
      {less, true, true},      {at_most, false, true}, {less, false, true},
      {numbers, false, false}, {numbers, false, true}};
  require(relation >= 0 && (type.is_real() || relation < 6));
  const Recipe recipe = type.is_real() ? of_reals[relation] : of_integers[relation];
  const Computation test =
      !type.is_real()         ? (recipe.basic == equal ? MYTOY_BY_WIDTH(vectorised, is_equal, type)
                                                       : MYTOY_BY_INTEGER(vectorised, is_less, type))
      : recipe.basic == equal ? MYTOY_BY_REAL(vectorised, is_equal, type)
      : recipe.basic == less  ? MYTOY_BY_REAL(vectorised, is_less, type)
      : recipe.basic == at_most ? MYTOY_BY_REAL(vectorised, is_at_most, type)
      : recipe.basic == apart   ? MYTOY_BY_REAL(lane_by_lane, is_apart, type)
                                : MYTOY_BY_REAL(lane_by_lane, are_numbers, type);
  if (decoder.take("ftz")) {
    a = flushed(decoder, a);
    b = flushed(decoder, b);
  }
  const Register holds = decoder.compute(test, {recipe.swaps ? b : a, recipe.swaps ? a : b});
  decoder.last_op().value = recipe.negates ? all_lanes : 0;
  return holds;
}

void decode_set(Decoder& decoder) {
  const Type result_type = decoder.is("set") ? decoder.take_type() : predicate_type;
  const Type type = decoder.take_type();
  const int of_unsigned = decoder.take_one_of({"lo", "ls", "hi", "hs"});
  const int relation = of_unsigned >= 0
                           ? 2 + of_unsigned
                           : decoder.take_one_of({"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu",
                                                  "ltu", "leu", "gtu", "geu", "num", "nan"});
  const Register holds =
      compared(decoder, type, relation, decoder.extended(1, type), decoder.extended(2, type));
  const int way = decoder.take_one_of({"and", "or", "xor"});
  const auto with_last_operand = [&](Register value) {
    return way < 0 ? value : combined(decoder, way, value, decoder.source(3, predicate_type));
  };
  const Register first = with_last_operand(holds);
  if (decoder.is("set")) {
    const u32 yes = result_type.is_real() ? bit_cast<u32>(1.0F) : ~0U;
    return decoder.deliver(chosen(decoder, decoder.constant(yes), decoder.constant(0), first));
  }
  const std::vector<ptx::Operand> results = decoder.items_of(0);
  require(!results.empty());
  if (results.size() > 1) decoder.deliver(with_last_operand(negated(decoder, holds)), results[1]);
  decoder.deliver(first, results[0]);
}

void decode_choice(Decoder& decoder) {
  constexpr int at_least = 5;
  const Type type = decoder.take_type();
  const Type tested = decoder.is("slct") ? decoder.take_type() : predicate_type;
  Register condition = decoder.source(3, tested);
  if (decoder.is("slct"))
    condition = compared(decoder, tested, at_least, condition, decoder.constant(0));
  decoder.deliver(chosen(decoder, decoder.source(1, type), decoder.source(2, type), condition));
}

}  // namespace

Register chosen(Decoder& decoder, Register if_true, Register if_false, Register condition) {
  const Computation choice = if_true.width == 0   ? Computation{choose_predicates, 0, {}}
                             : if_true.width == 4 ? vectorised<choose<u32>>()
                                                  : vectorised<choose<u64>>();
  return decoder.compute(choice, {if_true, if_false, condition}, Op::select);
}

Register negated(Decoder& decoder, Register predicate) {
  return chosen(decoder, decoder.constant(0, predicate_type), always_true, predicate);
}

// As choices, these tell a tool that `false and x` does not depend on x.
Register combined(Decoder& decoder, int way, Register a, Register b) {
  if (way == 0) return chosen(decoder, b, decoder.constant(0, predicate_type), a);
  return chosen(decoder, way == 1 ? always_true : negated(decoder, b), b, a);
}

bool decode_comparison(Decoder& decoder) {
  if (decoder.which_of({"setp", "set"}) >= 0) {
    decode_set(decoder);
  } else if (decoder.which_of({"selp", "slct"}) >= 0) {
    decode_choice(decoder);
  } else if (decoder.is("testp")) {
    constexpr u32 classes[] = {12, 2, 14, 1, 8, 4};
    const int test =
        decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    const Type type = decoder.take_type();
    require(test >= 0);
    decoder.deliver(decoder.compute(MYTOY_BY_REAL(lane_by_lane, is_in_classes, type),
                                    {decoder.source(1, type), decoder.constant(classes[test])}));
  } else {
    return false;
  }
  return true;
}

}  // namespace emulator
