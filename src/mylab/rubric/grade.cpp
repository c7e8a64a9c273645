#include "mylab/rubric/grade.hpp"

#include <algorithm>
#include <cmath>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "exercises/rule.hpp"
#include "mylab/build/report.hpp"

namespace toy::mylab {
namespace {

std::string status_of(const Mark& mark) {
  return !mark.points ? "not graded" : mark.points->passed ? "passed" : "failed";
}

std::string headline(const Grade& grade) {
  const auto& [status, review, marks, runs] = grade.assessment;
  const std::optional<double> score = score_of(grade);
  std::string text = score ? format("Score: {:g} of 100", *score) : "No score";
  if (status != "graded") text += " (" + printable(status) + ")";
  if (score &&
      std::any_of(marks.begin(), marks.end(), [](const Mark& mark) { return !mark.points; }))
    text += ", over the parts that were graded";
  return review.empty() ? text : text + "\nMarked for review: " + printable(review);
}

Json mark_json(const Mark& mark) {
  Json::Members members{{"name", mark.name}, {"kind", name_of(mark.part)}};
  if (mark.points)
    members.insert(members.end(),
                   {{"score", mark.points->earned}, {"max_score", mark.points->most}});
  members.insert(members.end(), {{"status", status_of(mark)}, {"output", mark.output}});
  if (mark.share_of_ceiling) members.emplace_back("share_of_ceiling", *mark.share_of_ceiling);
  if (!mark.missed.empty()) members.emplace_back("missed", Json::array_of(mark.missed));
  if (!mark.repeat.empty()) members.emplace_back("repeat", mark.repeat);
  return Json::object(members);
}

Mark mark_from(const Json& json) {
  Mark mark{choice_from(json["kind"], all_parts), json["name"].text(), std::nullopt,
            json["output"].text()};
  if (const std::string status = json["status"].text(); status != "not graded")
    mark.points = {json["score"].number(), json["max_score"].number(), status == "passed"};
  if (json.has("share_of_ceiling")) mark.share_of_ceiling = json["share_of_ceiling"].number();
  if (json.has("missed")) mark.missed = json["missed"].texts();
  if (json.has("repeat")) mark.repeat = json["repeat"].text();
  return mark;
}

std::string title_line(const Mark& mark) {
  if (mark.part == Part::bound && mark.points)
    return format("{:<12}{} ({:+g})", "so", printable(mark.name), rounded(mark.points->earned));
  std::string title =
      format("{:<12}{}", replaced(status_of(mark), "failed", "FAILED"), printable(mark.name));
  if (!mark.points || mark.points->most == 0) return title;
  return format("{} ({:g} of {:g})", title, rounded(mark.points->earned),
                rounded(mark.points->most));
}

}  // namespace

void Assessment::add_review(const std::string& reason) {
  if (!holds(review, reason)) review += (review.empty() ? "" : "; ") + reason;
}

Points total_of(const std::vector<Mark>& marks, std::optional<Part> part) {
  Points sum;
  for (const Mark& mark : marks) {
    if (!mark.points || mark.part != part.value_or(mark.part)) continue;
    sum.earned += mark.points->earned;
    sum.most += mark.points->most;
  }
  return sum;
}

double rounded(double points) { return std::round(100 * points) / 100; }

std::optional<double> score_of(const Grade& grade) {
  const Points sum = total_of(grade.assessment.marks);
  if (sum.most == 0) return std::nullopt;
  return rounded(100 * sum.earned / sum.most);
}

Json grade_json(const Grade& grade) {
  Json::Items tests;
  for (const Mark& mark : grade.assessment.marks) tests.push_back(mark_json(mark));
  const Json json = Json::object({{"format", 1},
                                  {"name", grade.name},
                                  {"level", grade.level},
                                  {"graded", grade.graded},
                                  {"fingerprint", grade.fingerprint},
                                  {"device", to_json(grade.device)},
                                  {"status", grade.assessment.status},
                                  {"review", grade.assessment.review},
                                  {"tests", Json::array(tests)},
                                  {"runs", Json::array(grade.assessment.runs)}});
  return grade.rubric.empty() ? json : json.with({{"rubric", grade.rubric}});
}

Grade grade_from(const Json& json) {
  Assessment assessment{json["status"].text(), json["review"].text(), {}, json["runs"].items()};
  for (const Json& test : json["tests"].items()) assessment.marks.push_back(mark_from(test));
  return {json["name"].text(),
          json["level"].text(),
          json["graded"].text(),
          json["fingerprint"].text(),
          device_from(json["device"]),
          assessment,
          json.has("rubric") ? json["rubric"].text() : ""};
}

std::string feedback_text(const Grade& grade) {
  std::string text = format("{}, level {}, on {}\n{}\n\n", printable(grade.name),
                            printable(grade.level), printable(grade.device.name), headline(grade));
  for (const Mark& mark : grade.assessment.marks) {
    text += title_line(mark) + "\n";
    for (const std::string& line : split(mark.output + '\n' + mark.repeat, '\n'))
      text += "            " + printable(line) + "\n";
  }
  return text;
}

Json gradescope_results(const Grade& grade) {
  // Scaled like the score, so that the tests add up to it.
  const double scale = 100 / std::max(total_of(grade.assessment.marks).most, 1e-9);
  const std::string repeat =
      format("\nTo try a matrix of the same shape: ./mylab grade {}.cu --level {}",
             find_rule(grade.level) != nullptr ? "exercises/" + grade.level : "mytoy", grade.level);
  Json::Items tests;
  for (const Mark& mark : grade.assessment.marks) {
    const Points points = mark.points.value_or(Points{0, 0, score_of(grade).has_value()});
    tests.push_back(Json::object({{"name", mark.name + (mark.points ? "" : " (not graded)")},
                                  {"score", rounded(scale * points.earned)},
                                  {"max_score", rounded(scale * points.most)},
                                  {"status", points.passed ? "passed" : "failed"},
                                  {"output", mark.output + (mark.repeat.empty() ? "" : repeat)},
                                  {"output_format", "text"},
                                  {"visibility", "visible"}}));
  }
  return Json::object({{"score", score_of(grade).value_or(0)},
                       {"output", headline(grade)},
                       {"output_format", "text"},
                       {"tests", Json::array(tests)}});
}

}  // namespace toy::mylab
