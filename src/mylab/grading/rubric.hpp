// One level of grading/rubric.json, checked.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "mylab/variants/report.hpp"
#include "profile/profile.hpp"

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

  bool needs_profile() const { return count.find('.') != count.npos; }
};

struct SpeedGoal {
  Case run;
  double none = 0;  // shares of the ceiling
  double full = 0;
};

struct Limits {
  double seconds = 0;
  std::size_t memory_bytes = 0;
};

struct Rubric {
  std::string level;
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

  bool needs_profile() const;
};

Rubric load_rubric(const std::string& path, const std::string& level);  // throws InputError

// Every count that a goal can cite: the report's own, some that follow from them, and a profile's.
std::map<std::string, double> citable_counts(const Counts& counts, const MatrixFacts& matrix,
                                             const Profile& profile);

}  // namespace toy::mylab
