#include "reference/check.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

TEST(Reference, MatchesValuesWorkedOutByHand) {
  const double c = 1 + 0x1p-16;
  EXPECT_EQ(expected_result(1.5, {Type::float64, Op::add, 4}), 7.5);
  EXPECT_EQ(expected_result(1, {Type::float64, Op::mul, 2}), 1 + 0x1p-15 + 0x1p-32);
  EXPECT_EQ(expected_result(1, {Type::float32, Op::mul, 2}), 1 + 0x1p-15);
  EXPECT_EQ(expected_result(c * c, {Type::float64, Op::div, 2}), 1);
  EXPECT_EQ(expected_result(1, {Type::float64, Op::fma, 1}), 2 + 0x1p-16);
  EXPECT_EQ(expected_result(0.1, {Type::float32, Op::add, 0}), 0.1F);
  EXPECT_EQ(expected_result(-100, {Type::int32, Op::div, 2}), -11);
  EXPECT_EQ(expected_result(2, {Type::int32, Op::fma, 2}), 26);
  EXPECT_EQ(expected_result(0x1p30, {Type::int32, Op::add, 1}), -0x1p31);
  EXPECT_EQ(expected_result(0x1p30, {Type::int32, Op::mul, 1}), -0x1p30);
}

TEST(Reference, IntsRoundToEvenAndClampAndTheLossIsReported) {
  const Matrix matrix = parse_text(
      "%%MatrixMarket matrix array real general\n6 1\n2.5\n-3.5\n1e30\n-inf\nnan\n-0.4\n");
  std::vector<double> converted;
  for (const double entry : values_of(matrix)) converted.push_back(convert(entry, Type::int32));
  EXPECT_EQ(converted, (std::vector<double>{2, -4, 2147483647, -2147483648.0, 0, 0}));
  EXPECT_FALSE(std::signbit(converted.back()));
  EXPECT_EQ(conversion_warnings(matrix, Type::int32),
            (std::vector<std::string>{"as ints, 2 of 6 entries were clamped to the type's range",
                                      "as ints, 2 of 6 entries were rounded to zero"}));
}

TEST(Reference, UlpsAreStepsOfTheType) {
  EXPECT_EQ(ulps_between(1, std::nextafter(1.0F, 2.0F), Type::float32), 1U);
  EXPECT_EQ(ulps_between(1, std::nextafter(1.0F, 2.0F), Type::float64), 1U << 29);
  EXPECT_EQ(ulps_between(0.0, -0.0, Type::float64), 1U);
  EXPECT_EQ(ulps_between(0.0, -0.0, Type::int32), unrelated);
  EXPECT_EQ(ulps_between(NAN, -NAN, Type::float32), 0U);
  EXPECT_EQ(ulps_between(NAN, 1, Type::float64), unrelated);
  EXPECT_EQ(ulps_between(1, 1 + 1e-12, Type::float32), unrelated);
}

class Check : public testing::Test {
 protected:
  Verdict with_entry_seven(const std::function<double(double)>& result_of,
                           std::uint64_t ulps = 0) const {
    Array<double> found = reference.expected;
    found[7] = result_of(matrix.values()[7]);
    return check_values(matrix, reference, found.data(), ulps);
  }
  static double after(double x, int operations) {
    return expected_result(x, {Type::float64, Op::mul, operations});
  }

  Matrix matrix = load_matrix("banded:columns=10,nonzeros=28");
  Reference reference = compute_reference(matrix, {Type::float64, Op::mul, 4}, Coverage::automatic);
};

TEST_F(Check, NamesThePlaceAndThePatternOfAWrongEntry) {
  EXPECT_TRUE(with_entry_seven([](double x) { return after(x, 4); }).passed());
  const Verdict untouched = with_entry_seven([](double x) { return x; });
  ASSERT_EQ(untouched.wrong, 1);
  EXPECT_EQ(untouched.first_wrong[0].row, 4);
  EXPECT_EQ(untouched.first_wrong[0].column, 3);
  EXPECT_EQ(untouched.pattern, "never touched");
  EXPECT_EQ(with_entry_seven([](double x) { return after(x, 8); }).pattern, "done twice");
  EXPECT_EQ(with_entry_seven([](double x) { return after(x, 3); }).pattern, "one operation short");
  EXPECT_EQ(with_entry_seven([](double x) { return -x; }).pattern, "");
}

TEST_F(Check, OneStepFailsUnlessAllowedAndNanNeverPasses) {
  const auto one_step_off = [](double x) { return std::nextafter(after(x, 4), 0); };
  EXPECT_EQ(with_entry_seven(one_step_off).pattern, "off by rounding");
  EXPECT_TRUE(contains(describe(with_entry_seven(one_step_off, 1), "here"),
                       "PASS: all 28 values here equal the CPU reference, within 1 ULPs"));
  EXPECT_FALSE(with_entry_seven([](double) { return NAN; }, unrelated).passed());
}

TEST_F(Check, SaysWhenItProvesLittle) {
  for (const int operations : {4, 40}) {
    const Reference divided =
        compute_reference(matrix, {Type::int32, Op::div, operations}, Coverage::all);
    EXPECT_EQ(check_values(matrix, divided, divided.expected.data(), 0).proves_little,
              operations == 40);
  }
}

TEST_F(Check, AFileWithOtherPlacesFails) {
  const Reference same = compute_reference(matrix, {Type::float64, Op::add, 0}, Coverage::all);
  EXPECT_TRUE(check_matrix(matrix, same, matrix, 0).passed());
  EXPECT_TRUE(
      contains(check_matrix(matrix, same, load_matrix("uniform:columns=10,nonzeros=28"), 0).fault,
               "not at the same rows"));
  EXPECT_TRUE(
      contains(check_matrix(matrix, same, load_matrix("banded:columns=10,nonzeros=27"), 0).fault,
               "27 nonzeros"));
}

TEST(Sample, CoversColumnEndsAndSaysThatItIsASample) {
  const Matrix matrix = load_matrix("skewed:columns=100,nonzeros=200k");
  const Reference reference =
      compute_reference(matrix, {Type::float64, Op::add, 0}, Coverage::sample);
  for (Index j = 0; j < matrix.columns(); ++j) {
    for (const Index k : {matrix.column_start()[j], matrix.column_start()[j + 1] - 1}) {
      EXPECT_TRUE(std::binary_search(reference.positions.begin(), reference.positions.end(), k));
    }
  }
  EXPECT_TRUE(contains(describe(check_values(matrix, reference, matrix.values(), 0), "here"),
                       "PASS: a sample of"));
}

}  // namespace
}  // namespace toy::test
