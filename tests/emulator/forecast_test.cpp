#include "emulator/report/forecast.hpp"

#include <gtest/gtest.h>

namespace toy::test {
namespace {

using emulator::forecast_for;

TEST(Forecast, ScalesTheBlocksThatHaveRun) {
  EXPECT_EQ(forecast_for({100, 400, 5}), "      This kernel should need about 15 s more.\n");
  EXPECT_EQ(forecast_for({1, 10'001, 5}), "      This kernel should need about 14 hours more.\n");
}

TEST(Forecast, SaysNothingDuringTheFirstBlock) {
  EXPECT_EQ(forecast_for({0, 400, 5, 0, 0, 3}), "");
}

// The queue has 6 launches like this one of 20 s, and 2 of 30 s, which is the recent mean.
TEST(Forecast, CountsTheQueuedLaunches) {
  EXPECT_EQ(
      forecast_for({1, 2, 10, 1, 40, 6, 2}),
      "      This kernel should need about 10 s more.\n"
      "      The work in the queue should need about 3 minutes, unless repeats are skipped.\n");
}

TEST(Forecast, GivesTheRateOfALoopOnTheHost) {
  EXPECT_EQ(forecast_for({1, 2, 0.25, 19, 9.5}),
            "      At this rate, each further 100 launches should need about 50 s.\n");
}

}  // namespace
}  // namespace toy::test
