#include "exercises/results.hpp"

#include <algorithm>
#include <numeric>

#include "exercises/operands.hpp"
#include "matrix/read.hpp"
#include "matrix/recipe.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

bool passes(const std::vector<Expected>& expected, double found, Type type = Type::float32) {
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
    for (const Expected& one : rule.expect(own_operands(rule, matrix, Type::float64)))
      found.push_back(one.value);
    EXPECT_EQ(found, results) << name;
  }
}

TEST(Sums, PassInTheWorstOrdersButNotBeyondTheirBound) {
  const Matrix matrix = generate(parse_recipe("uniform:nonzeros=3000"));
  const Rule& rule = rule_named("reduce");
  Operands operands = own_operands(rule, matrix, Type::float32);
  const std::vector<Expected> expected = rule.expect(operands);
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
    return check_results({sum.expected()}, Array<double>(1, 0.0), Type::float32, 0).proves_little;
  };
  EXPECT_FALSE(proves_little({1, -1, 0}));
  EXPECT_TRUE(proves_little({1, 1e-9, -1, 0}));
  EXPECT_TRUE(proves_little({HUGE_VAL, -HUGE_VAL, 0}));
}

TEST(WholeNumbers, SumExactlyInFloatAndHaveNoEntryThatCanBeLost) {
  const Rule& rule = rule_named("reduce");
  for (const char* recipe :
       {"uniform:nonzeros=3", "uniform:nonzeros=1800k", "uniform:nonzeros=7M"}) {
    const Matrix matrix = generate(parse_recipe(recipe));
    Operands operands = own_operands(rule, matrix, Type::float32);
    WholeNumbers numbers(rule.expect(operands));
    for (const int seed : {1, 2}) {
      numbers.replace(operands, seed);
      const Array<double>& values = operands.values;
      const std::vector<Expected> expected = rule.expect(operands);
      EXPECT_TRUE(passes(expected, float_sum(values.begin(), values.end()))) << recipe;
      EXPECT_FALSE(passes(expected, float_sum(values.begin() + 1, values.end()))) << recipe;
      EXPECT_EQ(std::count(values.begin(), values.end(), 0), 0);
    }
  }
}

}  // namespace
}  // namespace toy::test
