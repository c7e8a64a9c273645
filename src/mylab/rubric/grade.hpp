// One student's grade, and the forms in which it is stored and shown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "report/device_facts.hpp"

namespace toy::mylab {

// A bound has no points of its own. It adds or takes what brings the score to a limit.
enum class Part { build, correct, counts, speed, bound };
constexpr std::array<Part, 5> all_parts{Part::build, Part::correct, Part::counts, Part::speed,
                                        Part::bound};

constexpr std::string_view name_of(Part part) {
  return std::array{"build", "correct", "counts", "speed", "bound"}[static_cast<std::size_t>(part)];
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
  std::vector<std::string> missed = {};  // the names of goals
  // How to repeat a failed case with its matrix. Only the student's folder has that file.
  std::string repeat = {};
};

// What was found in a submission.
struct Assessment {
  std::string status = "graded";
  std::string review;  // why a person should look at it; empty if nobody need
  std::vector<Mark> marks;
  Json::Items runs;  // the reports, for a dispute

  void add_review(const std::string& reason);
};

struct Grade {
  std::string name;
  std::string level;
  std::string graded;  // when, in UTC
  std::string fingerprint;
  DeviceFacts device;
  Assessment assessment;
  std::string rubric = {};  // a checksum; a stored grade may have none
};

// Of one part, or of all.
Points total_of(const std::vector<Mark>& marks, std::optional<Part> part = {});

// Out of 100, over what was graded. Nothing if no mark was.
std::optional<double> score_of(const Grade& grade);
double rounded(double points);  // to two decimals

// grade.json. Stored grades must open in every later release. Throws with the file and the key.
Json grade_json(const Grade& grade);
Grade grade_from(const Json& json);

std::string feedback_text(const Grade& grade);
Json gradescope_results(const Grade& grade);

}  // namespace toy::mylab
