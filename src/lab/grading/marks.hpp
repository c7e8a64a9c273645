// A grade, as JSON: {name, status, review, tests: [{name, kind, score, max_score, status,
// output}]}. A test's status is passed, failed or "not graded"; what is not graded has no
// max_score.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lab/grading/rubric.hpp"

namespace toy::lab {

Json make_test(const std::string& kind, const std::string& name, double share, double points,
               const std::string& output);
Json ungraded_test(const std::string& kind, const std::string& name, const std::string& why);

// `report` is that of the level's count case.
Json mark_counts(const Rubric& rubric, const Json& report);

// One timed run, beside the ceilings that were measured just before it.
struct SpeedReading {
  double median_ms = 0;
  double floor_ms = 0;  // what the step would take at the ceiling
  std::string noise;    // why the time cannot be trusted; empty if it can

  double share() const { return floor_ms / median_ms; }
  bool is_impossible() const { return share() > 1.25; }
};
SpeedReading read_speed(const SpeedGoal& goal, const Json& ceilings, const Json& report);

// Why a reading should be taken again, or looked at by a person; empty if it is clear.
std::string doubt_about(const SpeedGoal& goal, const SpeedReading& reading);
// Noise only ever slows a run down, so the better of two possible readings counts.
SpeedReading better_of(const SpeedReading& first, const SpeedReading& second);
Json mark_speed(const Rubric& rubric, const SpeedReading& reading);

// Thresholds between the starter's and the solution's shares, if those are far enough apart.
std::optional<std::pair<double, double>> propose_thresholds(double starter_share,
                                                            double solution_share);

// Out of 100, over what was graded. Nothing if no test was.
std::optional<double> score_of(const Json& grade);

Json grades_row(const Json& grade);
std::string feedback_text(const Json& grade);
Json gradescope_results(const Json& grade);

}  // namespace toy::lab
