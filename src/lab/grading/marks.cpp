#include "lab/grading/marks.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "lab/table.hpp"

namespace toy::lab {
namespace {

double rounded(double points) { return std::round(100 * points) / 100; }

// Of one kind of test, or of all.
double total(const Json& grade, const char* field, const std::string& kind = "") {
  double sum = 0;
  for (const Json& test : grade.at("tests")) {
    if (kind.empty() || test["kind"] == kind) sum += test.value(field, 0.0);
  }
  return sum;
}

std::string describe(const Goal& goal) {
  if (goal.least == goal.most) return fmt::format("exactly {:g}", goal.most);
  if (std::isinf(goal.least)) return fmt::format("at most {:g}", goal.most);
  return std::isinf(goal.most) ? fmt::format("at least {:g}", goal.least)
                               : fmt::format("{:g} to {:g}", goal.least, goal.most);
}

std::string headline(const Json& grade) {
  const std::optional<double> score = score_of(grade);
  std::string text = score ? fmt::format("Score: {:g} of 100", *score) : "No score";
  if (grade["status"] != "graded") text += " (" + cell_text(grade["status"]) + ")";
  const auto is_ungraded = [](const Json& test) { return test["status"] == "not graded"; };
  if (score && std::any_of(grade["tests"].begin(), grade["tests"].end(), is_ungraded))
    text += ", over the parts that were graded";
  const std::string review = cell_text(grade["review"]);
  return review.empty() ? text : text + "\nMarked for review: " + review;
}

}  // namespace

Json make_test(const std::string& kind, const std::string& name, double share, double points,
               const std::string& output) {
  return {{"name", name},
          {"kind", kind},
          {"score", share * points},
          {"max_score", points},
          {"status", share >= 1 ? "passed" : "failed"},
          {"output", output}};
}

Json ungraded_test(const std::string& kind, const std::string& name, const std::string& why) {
  return {{"name", name}, {"kind", kind}, {"status", "not graded"}, {"output", why}};
}

Json mark_counts(const Rubric& rubric, const Json& report) {
  bool all_met = true;
  std::string output = "On " + rubric.counted.recipe + ":";
  for (const Goal& goal : rubric.goals) {
    const double value = count_in(report, rubric.counted.step, goal.count);
    const bool met = value >= goal.least && value <= goal.most;
    all_met &= met;
    output += fmt::format("\n{:<7}{} is {:.4g}; the goal is {}", met ? "met" : "MISSED",
                          replaced(goal.count, "_", " "), value, describe(goal));
  }
  return make_test("counts", "Count goals", all_met ? 1 : 0, rubric.count_points, output);
}

SpeedReading read_speed(const SpeedGoal& goal, const Json& ceilings, const Json& report) {
  const Arithmetic& arithmetic = goal.run.arithmetic;
  const double nonzeros = report.at("matrix").at("nonzeros");
  const double bytes = nonzeros * bytes_per_value(arithmetic.type);
  const double rate = ceilings.at("operations_per_s")
                          .at(std::string(name_of(arithmetic.type)))
                          .at(std::string(name_of(arithmetic.op)));
  const Json& times = report.at(goal.run.step);
  SpeedReading reading;
  reading.median_ms = times.at("median_ms");
  reading.floor_ms = std::max(2e-6 * bytes / ceilings.at("memory_gbs").get<double>(),
                              1e3 * nonzeros * arithmetic.operations / rate);
  if (goal.run.step == "complete")
    reading.floor_ms =
        std::max(reading.floor_ms, 1e-6 * bytes / ceilings.at("both_ways_gbs").get<double>());
  if (times.at("spread") > 0.1)
    reading.noise = "its repetitions spread by " + format_percent(times["spread"]);
  if (!report.at("doubts").empty()) reading.noise = report["doubts"][0];
  return reading;
}

std::string doubt_about(const SpeedGoal& goal, const SpeedReading& reading) {
  if (reading.is_impossible()) return "the time is below the hardware's floor";
  if (!reading.noise.empty()) return "the time is noisy: " + reading.noise;
  if (reading.share() < goal.full && reading.share() >= goal.full - 0.03)
    return "the time is just short of full marks";
  return "";
}

SpeedReading better_of(const SpeedReading& first, const SpeedReading& second) {
  if (first.is_impossible() != second.is_impossible())
    return first.is_impossible() ? second : first;
  // Other work on the GPU also lowers the ceiling, which flatters the share.
  if (first.noise.empty() != second.noise.empty()) return first.noise.empty() ? first : second;
  return first.share() > second.share() ? first : second;
}

Json mark_speed(const Rubric& rubric, const SpeedReading& reading) {
  const SpeedGoal& goal = *rubric.speed;
  const double earned =
      reading.is_impossible()
          ? 0
          : std::clamp((reading.share() - goal.none) / (goal.full - goal.none), 0.0, 1.0);
  const Arithmetic& arithmetic = goal.run.arithmetic;
  Json test =
      make_test("speed", "Speed", earned, rubric.speed_points,
                fmt::format("{} {} x{} on {}: {} took {}.\nThe ceiling allows {}, so that is {} of "
                            "it. Points start at {} and are full at {}.",
                            name_of(arithmetic.type), name_of(arithmetic.op), arithmetic.operations,
                            goal.run.recipe, goal.run.step, format_ms(reading.median_ms),
                            format_ms(reading.floor_ms), format_percent(reading.share()),
                            format_percent(goal.none), format_percent(goal.full)));
  test["share_of_ceiling"] = reading.share();
  return test;
}

std::optional<std::pair<double, double>> propose_thresholds(double starter_share,
                                                            double solution_share) {
  if (solution_share < 1.15 * starter_share) return std::nullopt;
  const double gap = std::min(solution_share, 1.0) - starter_share;
  if (gap < 0.05) return std::nullopt;
  return std::pair{rounded(starter_share + 0.2 * gap), rounded(starter_share + 0.6 * gap)};
}

std::optional<double> score_of(const Json& grade) {
  if (total(grade, "max_score") == 0) return std::nullopt;
  return rounded(100 * total(grade, "score") / total(grade, "max_score"));
}

Json grades_row(const Json& grade) {
  const std::optional<double> score = score_of(grade);
  Json row{{"name", grade.at("name")},
           {"score", score ? Json(*score) : Json()},
           {"status", grade["status"]}};
  for (const char* kind : {"correct", "counts", "speed"}) {
    const auto is_kind = [&](const Json& test) { return test["kind"] == kind; };
    if (std::none_of(grade["tests"].begin(), grade["tests"].end(), is_kind)) continue;
    row[kind] = total(grade, "max_score", kind) > 0 ? Json(rounded(total(grade, "score", kind)))
                                                    : Json("not graded");
  }
  row["out_of"] = rounded(total(grade, "max_score"));
  row["review"] = grade["review"];
  return row;
}

std::string feedback_text(const Json& grade) {
  std::string text =
      fmt::format("{}, level {}, on {}\n{}\n\n", cell_text(grade["name"]),
                  cell_text(grade["level"]), cell_text(grade["device"]["name"]), headline(grade));
  for (const Json& test : grade["tests"]) {
    text +=
        fmt::format("{:<12}{}", test["status"] == "failed" ? "FAILED" : cell_text(test["status"]),
                    cell_text(test["name"]));
    if (test.contains("max_score"))
      text += fmt::format(" ({:g} of {:g})", rounded(test["score"]), rounded(test["max_score"]));
    text += "\n";
    for (const std::string& line : split(test["output"].get<std::string>(), '\n'))
      text += "            " + cell_text(line) + "\n";
  }
  return text;
}

Json gradescope_results(const Json& grade) {
  // Scaled like the score, so that the tests add up to it.
  const double scale = 100 / std::max(total(grade, "max_score"), 1e-9);
  Json tests = Json::array();
  for (const Json& test : grade["tests"]) {
    const bool graded = test.contains("max_score");
    tests.push_back(
        {{"name", test["name"].get<std::string>() + (graded ? "" : " (not graded)")},
         {"score", rounded(scale * test.value("score", 0.0))},
         {"max_score", rounded(scale * test.value("max_score", 0.0))},
         {"status", graded ? test["status"] : Json(score_of(grade) ? "passed" : "failed")},
         {"output", test["output"]},
         {"output_format", "text"},
         {"visibility", "visible"}});
  }
  return {{"score", score_of(grade).value_or(0)},
          {"output", headline(grade)},
          {"output_format", "text"},
          {"tests", tests}};
}

}  // namespace toy::lab
