// Marks a time along its logarithm, between the starter's time and the solution's. Each halving of
// the time then earns the same points.
#pragma once

#include "mylab/rubric/rubric.hpp"

namespace toy::mylab {

// A smaller gain than this could be the clock's noise, or the estimate's error.
constexpr double least_gain = 1.1;

// 0 for the starter's time, and 1 for the solution's.
double way_of(double us, const RivalTimes& rivals);
// Of the points for speed.
double share_earned(double us, const RivalTimes& rivals, double full);
// For the feedback: how the time stands on the scale, and where the points are full.
std::string standing_text(double us, const RivalTimes& rivals, double full);

}  // namespace toy::mylab
