// Times that a GPU has measured, and their mark on the linear scale.
#pragma once

#include "mylab/build/report.hpp"
#include "mylab/rubric/grade.hpp"
#include "mylab/rubric/rubric.hpp"

namespace toy::mylab {

// One timed run, beside the ceilings that were measured just before it.
struct SpeedReading {
  double median_ms = 0;
  double floor_ms = 0;  // what the step would take at the ceiling
  std::string noise;    // why the time cannot be trusted; empty if it can

  double share() const { return floor_ms / median_ms; }
  bool is_impossible() const { return share() > 1.25; }
};
SpeedReading read_speed(const SpeedGoal& goal, const Ceilings& ceilings, const Report& report);
// Noise only ever slows a run down, so the better of two possible readings counts.
SpeedReading better_of(const SpeedReading& first, const SpeedReading& second);

// The starter under its best switches, and the level's solution.
struct SpeedRange {
  SpeedReading starter;
  SpeedReading solution;

  bool is_wide() const { return solution.share() >= least_range * starter.share(); }
};

// As shares of the ceiling. Without a range they are the rubric's own.
Thresholds thresholds_for(const SpeedGoal& goal, const std::optional<SpeedRange>& range);
// Why a reading should be taken again, or looked at by a person; empty if it is clear.
std::string doubt_about(const Thresholds& thresholds, const SpeedReading& reading);
Mark mark_speed(const Rubric& rubric, const SpeedReading& reading,
                const std::optional<SpeedRange>& range = {});

}  // namespace toy::mylab
