// One level of grading/rubric.json, checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "report/step.hpp"

namespace toy::mylab {

struct Case {
  std::string name;
  Arithmetic arithmetic;
  std::string recipe;
  std::vector<Index> lengths;  // of the columns, where there is no recipe
  Step step = Step::kernels;   // for counts and speed
  bool is_large = false;       // it runs on its recipe, and neither reads nor writes a file
};

// As in "float add x64 in launch(), on uniform:nonzeros=8Mi".
std::string case_text(const Case& one);

struct Goal {
  std::string count;
  double least = 0;
  double most = 0;
  std::string says;           // the count in words; may be empty
  double points = 0;          // where no goal has any, the level's come all together or not at all
  std::optional<double> cap;  // the highest score of a file that misses it

  bool needs_profile() const { return count.find('.') != count.npos; }
};

// Speed gets no points up to `none`, and all of them from `full`.
struct Thresholds {
  double none = 0;
  double full = 0;
};

// A scale needs a solution that is at least this many times as fast as the starter.
constexpr double least_range = 1.15;

struct RivalTimes {
  double starter_us = 0;
  double solution_us = 0;

  bool is_wide() const { return solution_us > 0 && starter_us >= least_range * solution_us; }
};

// The rubric holds them, because the students' archive has no solutions.
struct StoredEstimates {
  std::string of;  // the case_text() that they were made for; empty if there are none yet
  std::string nvcc;
  RivalTimes times;
};

struct LogScale {
  double full = 0;        // of the way from the starter to the solution
  bool by_clock = false;  // on a machine with a GPU
  StoredEstimates estimates;
};

// Without `log`, the scale is linear in the speed, and only a GPU marks it.
struct SpeedGoal {
  Case run;
  Thresholds of_ceiling;
  std::string solution = {};  // its path; empty if the thresholds above are the only ones
  Thresholds of_gain = {};    // from 0 for the starter to 1 for the solution
  std::optional<LogScale> log = {};
};

// Scores.
struct Bounds {
  double untouched = 0;  // the most for the starter
  double attempt = 0;    // the least for a real attempt, and the most for a file that gains nothing
};

struct Limits {
  double seconds = 0;
  std::size_t memory_bytes = 0;
};

struct Rubric {
  std::string level;
  std::string exercise;  // empty for a level of the game
  std::string text;
  Limits small;  // for the cases
  Limits large;  // for counts and speed
  std::vector<Case> cases;
  double correct_points = 0;
  double count_points = 0;
  double speed_points = 0;
  Case counted;
  bool counts_in_timed_case = false;
  std::vector<Goal> goals;
  std::optional<SpeedGoal> speed;
  std::optional<Bounds> bounds;
  // The share of the score that a race within a warp through volatile costs. Without one, that race
  // fails its cases.
  std::optional<double> volatile_race;

  std::string program() const { return exercise.empty() ? "mytoy" : exercise; }
  const LogScale* log_scale() const { return speed && speed->log ? &*speed->log : nullptr; }
  bool needs_profile() const;
  bool cites(const std::string& count) const;
};

Rubric load_rubric(const std::string& path, const std::string& level);  // throws InputError
// Throws InputError unless the level's estimates are those of its timed case.
void require_estimates(const Rubric& rubric);

}  // namespace toy::mylab
