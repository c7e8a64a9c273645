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
};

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

struct SpeedGoal {
  Case run;
  Thresholds of_ceiling;
  std::string solution = {};  // its path; empty if the thresholds above are the only ones
  Thresholds of_gain = {};    // from 0 for the starter to 1 for the solution
};

// Scores.
struct Bounds {
  double untouched = 0;  // the most for the starter
  double attempt = 0;    // the least for a real attempt, and the most for a file that gains no goal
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
  std::vector<Goal> goals;
  std::optional<SpeedGoal> speed;
  std::optional<Bounds> bounds;

  std::string program() const { return exercise.empty() ? "mytoy" : exercise; }
  bool needs_profile() const;
  bool cites(const std::string& count) const;
};

Rubric load_rubric(const std::string& path, const std::string& level);  // throws InputError

}  // namespace toy::mylab
