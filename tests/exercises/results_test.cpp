#include "exercises/results.hpp"

#include <algorithm>
#include <numeric>

#include "exercises/expressions.hpp"
#include "exercises/whole_numbers.hpp"
#include "matrix/read.hpp"
#include "matrix/recipe.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

bool passes(const Expectation& expected, double found, Type type = Type::float32) {
  return check_results(expected, Array<double>(1, found), type, 0).passed();
}

template <typename Iterator>
float float_sum(Iterator first, Iterator last) {
  return std::accumulate(first, last, 0.0F,
                         [](float sum, double value) { return sum + static_cast<float>(value); });
}

TEST(Rules, EachGivesWhatIsWorkedOutOnPaper) {
  const ScratchFolder scratch;
  const Matrix matrix = read_matrix(
      save(scratch / "m.mtx",
           "%%MatrixMarket matrix coordinate real general\n8 3 4\n1 1 2\n5 1 -5\n7 3 0\n8 3 7\n"));
  for (const auto& [name, results] : std::map<std::string, std::vector<double>>{
           {"reduce", {4}}, {"compact", {2, 7}}, {"spmv", {2 * -3 + -5 * 1, 0, 7 * -3}}}) {
    const Rule& rule = rule_named(name);
    std::vector<double> found;
    const Expectation expected = rule.expect(own_operands(rule, matrix, Type::float64));
    for (Index i = 0; i < expected.size(); ++i) found.push_back(expected[i].value);
    EXPECT_EQ(found, results) << name;
  }
}

// Each row's sum, written as a loop.
std::vector<Expected> row_sums(const Operands& operands) {
  const Matrix& matrix = operands.matrix;
  std::vector<Sum> sums(matrix.rows(), Sum(operands));
  for (Index k = 0; k < matrix.nonzeros(); ++k) sums[matrix.row_of()[k]].add(operands.values[k]);
  std::vector<Expected> results(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) results[i] = sums[i].expected();
  return results;
}

TEST(Rules, AnExpressionKnowsAsMuchOfItsSumsAsALoopDoes) {
  const Matrix matrix = generate(parse_recipe("skewed:columns=90,rows=400,nonzeros=999"));
  const auto facts = [](const Expected& one) {
    return std::tuple(one.value, one.slack, one.terms, one.last_term, one.smallest_term);
  };
  for (const Type type : all_types) {
    const Operands operands = own_operands(rule_named("spmv"), matrix, type);
    const std::vector<Expected> by_loop = row_sums(operands);
    const std::vector<Expected> by_eigen = expected(terms_of(operands) * Eigen::VectorXd::Ones(90));
    ASSERT_EQ(by_eigen.size(), 400U);
    for (std::size_t i = 0; i < by_loop.size(); ++i)
      EXPECT_EQ(facts(by_eigen[i]), facts(by_loop[i]));
  }
}

TEST(Sums, KnowTheirTermsWrapAsIntsAndRefuseAThirdFactor) {
  const Matrix matrix;
  Sum floats({matrix, Type::float32, {}, {}, false});
  for (const double value : {4.0, 0.0, -2.0}) floats.add(value);
  const Expected tripled = (floats * 3.0).expected();
  EXPECT_EQ(std::tuple(tripled.value, tripled.terms, tripled.last_term, tripled.smallest_term),
            std::tuple(6.0, 3, -6.0, 6.0));
  EXPECT_NEAR(tripled.slack, 1.001 * 4 * 0x1p-24 * 18, 1e-12);
  EXPECT_TRUE(contains(error_of([&] { (floats * 3.0 * 3.0).expected(); }), "three numbers"));

  Sum ints({matrix, Type::int32, {}, {}, false});
  ints.add(0x1p31 - 1, 3);
  ints.add(-0x1p31);
  EXPECT_EQ(ints.expected().value, -3);
}

TEST(Sums, PassInTheWorstOrdersButNotBeyondTheirBound) {
  const Matrix matrix = generate(parse_recipe("uniform:nonzeros=3000"));
  const Rule& rule = rule_named("reduce");
  Operands operands = own_operands(rule, matrix, Type::float32);
  const Expectation expected = rule.expect(operands);
  Array<double>& values = operands.values;
  std::sort(values.begin(), values.end());
  EXPECT_TRUE(passes(expected, float_sum(values.begin(), values.end())));
  EXPECT_TRUE(passes(expected, float_sum(values.rbegin(), values.rend())));
  EXPECT_FALSE(passes(expected, expected[0].value + 1.01 * expected[0].slack));
  EXPECT_FALSE(passes(expected, NAN));
}

TEST(Sums, SayWhenTheirBoundCanHideAnEntry) {
  const Matrix matrix;
  const auto proves_little = [&](std::initializer_list<double> terms) {
    Sum sum({matrix, Type::float32, {}, {}, false});
    for (const double term : terms) sum.add(term);
    return check_results(std::vector{sum.expected()}, Array<double>(1, 0.0), Type::float32, 0)
        .proves_little;
  };
  EXPECT_FALSE(proves_little({1, -1, 0}));
  EXPECT_TRUE(proves_little({1, 1e-9, -1, 0}));
  EXPECT_TRUE(proves_little({HUGE_VAL, -HUGE_VAL, 0}));
}

TEST(WholeNumbers, FitIntoTensorCoresOnlyForADenseProduct) {
  const Matrix matrix = generate(parse_recipe("dense:rows=300,columns=2"));
  for (const auto& [name, most] : {std::pair{"matmul", 2048}, {"spmv", 4096}}) {
    const Rule& rule = rule_named(name);
    Operands operands = own_operands(rule, matrix, Type::float64);
    WholeNumbers(rule, rule.expect(operands)).replace(operands, 1);
    const double largest = *std::max_element(operands.values.begin(), operands.values.end());
    EXPECT_TRUE(largest > most / 2.0 && largest <= most) << name << ' ' << largest;
  }
}

TEST(WholeNumbers, SumExactlyInFloatAndHaveNoEntryThatCanBeLost) {
  const Rule& rule = rule_named("reduce");
  for (const char* recipe :
       {"uniform:nonzeros=3", "uniform:nonzeros=1800k", "uniform:nonzeros=7M"}) {
    const Matrix matrix = generate(parse_recipe(recipe));
    Operands operands = own_operands(rule, matrix, Type::float32);
    WholeNumbers numbers(rule, rule.expect(operands));
    for (const int seed : {1, 2}) {
      numbers.replace(operands, seed);
      const Array<double>& values = operands.values;
      const Expectation expected = rule.expect(operands);
      EXPECT_TRUE(passes(expected, float_sum(values.begin(), values.end()))) << recipe;
      EXPECT_FALSE(passes(expected, float_sum(values.begin() + 1, values.end()))) << recipe;
      EXPECT_EQ(std::count(values.begin(), values.end(), 0), 0);
    }
  }
}

}  // namespace
}  // namespace toy::test
