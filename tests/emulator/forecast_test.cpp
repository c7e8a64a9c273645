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

TEST(Forecast, CountsTheQueuedLaunches) {
  EXPECT_EQ(forecast_for({1, 2, 10, 1, 40, 6}),
            "      This kernel should need about 10 s more.\n"
            "      The queued launches (6) should need about 3 minutes, unless they are skipped as "
            "repeats.\n");
}

TEST(Forecast, GivesTheRateOfALoopOnTheHost) {
  EXPECT_EQ(forecast_for({1, 2, 0.25, 19, 9.5, 0}),
            "      19 launches have run. If the host goes on so, each further 1,000 should need "
            "about 8 minutes.\n");
}

}  // namespace
}  // namespace toy::test
