// The comparison's statistics, on simulated runs.
#include <gtest/gtest.h>

#include <cmath>

#include "common/arithmetic.hpp"
#include "common/random.hpp"
#include "mylab/experiments/ratio.hpp"

namespace toy::test {
namespace {

// Eight pairs under a drift of 3 % a round. Each run has 1 % of noise, and one in `stalls` is much
// slower.
mylab::Ratio simulate(Random& random, double true_ratio, Index stalls) {
  const auto noise = [&] {
    const double normal =
        std::sqrt(-2 * std::log(1 - random.fraction())) * std::cos(2 * M_PI * random.fraction());
    return std::exp(0.01 * normal) * (random.below(stalls) == 0 ? 1.5 : 1);
  };
  std::vector<double> a_ms;
  std::vector<double> b_ms;
  for (int round = 0; round < 8; ++round) {
    a_ms.push_back(std::pow(1.03, round) * noise());
    b_ms.push_back(std::pow(1.03, round) * noise() * true_ratio);
  }
  return mylab::paired_ratio(a_ms, b_ms);
}

TEST(Ratio, StudentsTMatchesItsClosedForms) {
  EXPECT_NEAR(mylab::student_t(0.5, 1), 1, 1e-3);
  EXPECT_NEAR(mylab::student_t(0.99, 2), 0.99 * std::sqrt(2 / (1 - 0.99 * 0.99)), 0.01);
  EXPECT_NEAR(mylab::student_t(0.95, 999), 1.96, 0.01);
}

TEST(Ratio, EqualCodeIsRarelyCalledDifferent) {
  Random random(1);
  for (const Index stalls : {Index{10}, Index{1} << 60}) {
    int false_alarms = 0;
    for (int trial = 0; trial < 500; ++trial)
      false_alarms += simulate(random, 1, stalls).shows_difference();
    EXPECT_LE(false_alarms, 12);
  }
}

TEST(Ratio, FivePercentIsFoundInTheRightDirection) {
  Random random(2);
  for (int trial = 0; trial < 50; ++trial) {
    EXPECT_STREQ(simulate(random, 1.05, Index{1} << 60).verdict(), "slower");
    EXPECT_STREQ(simulate(random, 0.95, Index{1} << 60).verdict(), "faster");
  }
}

}  // namespace
}  // namespace toy::test
