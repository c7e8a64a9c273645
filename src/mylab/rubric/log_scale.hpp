// Marks a time along its logarithm, between the starter's time and the solution's. Each halving of
// the time then earns the same points.
#pragma once

#include "mylab/rubric/rubric.hpp"

namespace toy::mylab {

// With three digits, so that two times with different marks do not look equal.
std::string time_text(double us);
// Of the points for speed. They are all earned at the share `full` of the way.
double share_earned(double us, const RivalTimes& rivals, double full);
// For the feedback: how the time stands on the scale, and where the points are full.
std::string standing_text(double us, const RivalTimes& rivals, double full);

}  // namespace toy::mylab
