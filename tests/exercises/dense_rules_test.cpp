// The rules of matmul and blur, and their outputs.
#include "common/files.hpp"
#include "exercises/results.hpp"
#include "exercises/wrong_pixels.hpp"
#include "matrix/dense.hpp"
#include "matrix/picture.hpp"
#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

Expectation expectation_of(const char* exercise, const Matrix& input, Type type = Type::float32) {
  const Rule& rule = rule_named(exercise);
  return rule.expect(own_operands(rule, input, type));
}

Array<double> values_in(const Expectation& expected) {
  Array<double> values;
  for (Index i = 0; i < expected.size(); ++i) values.push_back(expected[i].value);
  return values;
}

Matrix market(const std::string& rest) {
  return parse_text("%%MatrixMarket matrix coordinate real " + rest);
}

// With two columns, b starts with the rows (-3, -1), (-2, 0) and (-1, 1).
TEST(DenseRules, AProductIsWhatIsWorkedOutOnPaper) {
  const auto product = [](const std::string& text, Type type = Type::float32) {
    return values_in(expectation_of("matmul", market(text), type));
  };
  EXPECT_EQ(product("general\n1 3 2\n1 1 2\n1 3 5\n"), Array<double>({-11, 3}));
  EXPECT_EQ(product("symmetric\n2 2 2\n1 1 1\n2 1 10\n"), Array<double>({-23, -1, -30, -10}));
  EXPECT_EQ(product("skew-symmetric\n2 2 1\n2 1 10\n"), Array<double>({20, 0, -30, -10}));
  EXPECT_EQ(product("general\n1 1 1\n1 1 1073741824\n", Type::int32), Array<double>{1 << 30});
}

TEST(DenseRules, AProductKnowsAsMuchOfItsSumsAsASumDoes) {
  const Matrix a = load_matrix("dense:rows=130,columns=9");
  for (const Type type : all_types) {
    const Operands operands = own_operands(rule_named("matmul"), a, type);
    const Expectation product = rule_named("matmul").expect(operands);
    ASSERT_EQ(std::pair(product.rows(), product.columns()), std::pair(Index{130}, Index{70}));
    for (const Index i : {0, 71, 9099}) {
      Sum sum(operands);
      for (Index k = 0; k < 9; ++k)
        sum.add(operands.values[i / 70 * 9 + k], operands.x[k * 70 + i % 70]);
      const Expected by_sum = sum.expected();
      EXPECT_NEAR(product[i].value, by_sum.value, by_sum.slack);
      EXPECT_NEAR(product[i].slack, (type == Type::float64 ? 2 : 1) * by_sum.slack,
                  by_sum.slack / 1e6);
      EXPECT_EQ(product[i].last_term, by_sum.last_term);
    }
  }
}

// The weights along a side are 1, 4, 6, 4 and 1 sixteenths. At an edge, 6 + 4 + 1 fall on one
// pixel.
TEST(DenseRules, ABlurRepeatsTheEdgesAndKeepsTheChannelsApart) {
  Matrix picture = from_rows({0, 0, 0, 0, 0, 0, 0, 16, 32, 0, 0, 0, 0, 0, 0, 0}, 4, 4);
  picture.channels = 2;
  const Array<double> sixteenths{0, 5, 25, 55, 0, 11, 55, 121, 242, 110, 22, 0, 110, 50, 10, 0};
  Array<double> found = values_in(expectation_of("blur", picture));
  for (double& value : found) value *= 16;
  EXPECT_EQ(found, sixteenths);
}

TEST(DenseRules, AnInputThatTheyCannotTakeIsRefusedWithItsCause) {
  const auto error_for = [](const char* exercise, const Matrix& input, Type type = Type::float32) {
    return error_of([&] { expectation_of(exercise, input, type); });
  };
  EXPECT_TRUE(contains(error_for("blur", load_matrix("dense:columns=3")), "needs a picture"));
  EXPECT_TRUE(
      contains(error_for("blur", load_matrix("picture:width=3"), Type::int32), "float or double"));
  EXPECT_TRUE(contains(error_for("blur", load_matrix("picture:width=64Ki,height=1")), "65,535"));
  EXPECT_TRUE(contains(error_for("matmul", market("general\n70000 1 0\n")), "counts in 32 bits"));
}

TEST(DenseRules, AnOutputFileHoldsTheResultsInTheirShape) {
  const ScratchFolder scratch;
  for (const auto& [exercise, recipe, other] :
       {std::array{"matmul", "dense:rows=5,columns=2", "dense:rows=4,columns=6"},
        {"blur", "picture:width=9,height=6,channels=1", "picture:width=9,height=2,channels=3"}}) {
    const Expectation expected = expectation_of(exercise, load_matrix(recipe));
    const auto verdict_on = [&, exercise = exercise](const Array<double>& results,
                                                     const Expectation& task) {
      OutputFile file(scratch / "out");
      write_results(file, rule_named(exercise), Type::float32, expected, results);
      return check_results(task, read_matrix(scratch / "out"), Type::float32, 0);
    };
    Array<double> results = values_in(expected);
    EXPECT_TRUE(verdict_on(results, expected).passed());
    EXPECT_TRUE(contains(verdict_on(results, expectation_of(exercise, load_matrix(other))).fault,
                         "but should be"));
    results[3 * expected.columns() + 2] -= 9;
    const Verdict verdict = verdict_on(results, expected);
    ASSERT_EQ(verdict.wrong, 1);
    EXPECT_EQ(std::pair(verdict.first_wrong[0].row, verdict.first_wrong[0].column),
              std::pair(Index{4}, Index{3}));
    EXPECT_EQ(verdict.pattern, "");
  }
}

TEST(WrongPixels, AreRedOrBlueInTheirPlacesWhicheverChannelIsWrong) {
  const Expectation expected({30, 30, 30, 30, 30, 30, 9, 9, 9, 9, 9, 9}, 3, 2);
  Array<double> found = values_in(expected);
  found[1] = 777;
  found[9] = NAN;
  EXPECT_EQ(
      as_rows(wrong_pixels(expected, found, 777)),
      Array<double>({10, 60, 10, 255, 10, 10, 10, 160, 10, 50, 10, 10, 10, 255, 10, 30, 10, 10}));
  EXPECT_EQ(name_for_wrong_pixels("a.b/out.PNG"), "a.b/out-wrong.png");
  EXPECT_EQ(name_for_wrong_pixels("a.b/out"), "a.b/out-wrong.png");
}

}  // namespace
}  // namespace toy::test
