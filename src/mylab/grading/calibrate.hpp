// mylab grade --calibrate: times the starter and the level's solution, and proposes thresholds.
#pragma once

#include "mylab/grading/grader.hpp"

namespace toy::mylab {

void calibrate(const GradingSetup& setup, const fs::path& scratch);

}  // namespace toy::mylab
