// One student's grade, and the forms in which it is stored and shown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mylab/charts/table.hpp"
#include "report/device_facts.hpp"

namespace toy::mylab {

enum class Part { build, correct, counts, speed };
constexpr std::array<Part, 4> all_parts{Part::build, Part::correct, Part::counts, Part::speed};

constexpr std::string_view name_of(Part part) {
  return std::array{"build", "correct", "counts", "speed"}[static_cast<std::size_t>(part)];
}

struct Points {
  double earned = 0;
  double most = 0;
  bool passed = false;
};

// `share` is the part of `most` that was earned.
inline Points points_for(double share, double most) { return {share * most, most, share >= 1}; }

struct Mark {
  Part part;
  std::string name;
  std::optional<Points> points;  // none if it was not graded
  std::string output;
  std::optional<double> share_of_ceiling = {};
};

// What was found in a submission.
struct Assessment {
  std::string status = "graded";
  std::string review;  // why a person should look at it; empty if nobody need
  std::vector<Mark> marks;
  Json::Items runs;  // the reports, for a dispute
};

struct Grade {
  std::string name;
  std::string level;
  std::string graded;  // when, in UTC
  std::string fingerprint;
  DeviceFacts device;
  Assessment assessment;
};

// Out of 100, over what was graded. Nothing if no mark was.
std::optional<double> score_of(const Grade& grade);
double rounded(double points);  // to two decimals

// grade.json. Stored grades must open in every later release. Throws with the file and the key.
Json grade_json(const Grade& grade);
Grade grade_from(const Json& json);

Row grades_row(const Grade& grade);
std::string feedback_text(const Grade& grade);
Json gradescope_results(const Grade& grade);

}  // namespace toy::mylab
