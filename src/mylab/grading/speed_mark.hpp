// The mark for speed on the logarithmic scale, from an estimate or from a GPU's clock.
#pragma once

#include "mylab/grading/estimated_run.hpp"
#include "mylab/grading/timing.hpp"

namespace toy::mylab {

struct SpeedEvidence {
  const EstimatedRun& estimated;
  std::optional<Clocked> clocked;  // if the clock counts
  double share_right;              // of the cases
  std::string source;              // the name of the student's file
};

// Whether this machine's clock counts for that file, in place of its estimate.
bool needs_clock(const GradingSetup& setup, const EstimatedRun& estimated);

void add_speed_mark(const GradingSetup& setup, const SpeedEvidence& evidence,
                    Assessment& assessment);

}  // namespace toy::mylab
