#include "lab/grading/rubric.hpp"

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/files.hpp"
#include "matrix/recipe.hpp"

namespace toy::lab {
namespace {

std::map<std::string, double> counts_from(const Json& counts, const Json& matrix) {
  const auto count = [&](const char* name) { return counts.value(name, 0.0); };
  const double nonzeros = matrix.value("nonzeros", 0.0);
  const double columns = matrix.value("columns", 0.0) - matrix.value("empty_columns", 0.0);
  return {{"launches", count("launches")},
          {"streams", count("streams")},
          {"blocks", count("blocks")},
          {"copies_in", count("copies_in")},
          {"copies_out", count("copies_out")},
          {"host_waits", count("host_waits")},
          {"launches_per_column", count("launches") / columns},
          {"blocks_per_column", count("blocks") / columns},
          {"idle_threads_per_column", (32 * count("warps") - nonzeros) / columns},
          {"threads_per_nonzero", count("threads") / nonzeros},
          {"busiest_stream_over_fair_share", count("busiest_stream_share") * count("streams")}};
}

void require(bool holds, const std::string& rule) {
  if (!holds) throw InputError(rule);
}

Case case_from(const Json& json, const std::string& name) {
  const auto type = named(all_types, json.at("MU1").get<std::string>());
  const auto op = named(all_ops, json.at("MU2").get<std::string>());
  const int operations = json.at("OPERATIONS");
  require(type && op, name + ": MU1 must be double, float or int, and MU2 add, mul, div or fma");
  require(operations >= 0 && operations <= max_operations,
          name + ": OPERATIONS must be from 0 to 1000000");
  Case result{name, {*type, *op, operations}, "", {}, json.value("step", "kernels")};
  require(result.step == "kernels" || result.step == "complete",
          name + ": step must be kernels or complete");
  if (json.at("matrix").is_string()) {
    result.recipe = parse_recipe(json["matrix"]).text;
  } else {
    result.lengths = json["matrix"].get<std::vector<Index>>();
    require(!result.lengths.empty() &&
                *std::min_element(result.lengths.begin(), result.lengths.end()) >= 0,
            name + ": the matrix needs at least one column, and no negative length");
  }
  return result;
}

Case recipe_case_from(const Json& json, const std::string& name) {
  Case result = case_from(json, name);
  require(!result.recipe.empty(), name + ": the matrix must be a recipe");
  return result;
}

Goal goal_from(const Json& json) {
  Goal goal{json.at("count"), json.value("least", -HUGE_VAL), json.value("most", HUGE_VAL)};
  require(counts_from(Json::object(), Json::object()).count(goal.count) > 0,
          "there is no count called " + goal.count);
  require(json.size() > 1 && json.size() == 1 + json.count("least") + json.count("most") &&
              goal.least <= goal.most,
          goal.count + " takes \"least\", \"most\" or both");
  return goal;
}

Limits limits_from(const Json& json, const std::string& prefix) {
  const double seconds = json.at(prefix + "seconds");
  const double megabytes = json.at(prefix + "memory_mb");
  require(seconds > 0 && megabytes > 0, "the limits must be above 0");
  return {seconds, static_cast<std::size_t>(megabytes) << 20};
}

void read_level(const Json& json, Rubric& rubric) {
  require(json.at("format") == 1, "this mylab reads format 1");
  require(json.at("levels").contains(rubric.level), "there is no level called " + rubric.level);
  rubric.small = limits_from(json.at("limits"), "");
  rubric.large = limits_from(json.at("limits"), "large_");
  for (const Json& one : json.at("cases")) rubric.cases.push_back(case_from(one, one.at("name")));
  require(!rubric.cases.empty(), "there must be at least one case");

  const Json& level = json["levels"][rubric.level];
  rubric.correct_points = level.at("points").at("correct");
  rubric.count_points = level["points"].at("counts");
  rubric.speed_points = level["points"].at("speed");
  require(rubric.correct_points > 0 && rubric.count_points >= 0 && rubric.speed_points >= 0,
          "points may not be negative, and correctness must have some");
  rubric.counted = recipe_case_from(level.at("counts"), "counts");
  for (const Json& goal : level["counts"].at("goals")) rubric.goals.push_back(goal_from(goal));
  if (rubric.speed_points == 0) return;

  const Json& speed = level.at("speed");
  rubric.speed = SpeedGoal{recipe_case_from(speed, "speed"), speed.at("none"), speed.at("full")};
  require(rubric.speed->none < rubric.speed->full && rubric.speed->full <= 1,
          "speed needs none < full <= 1");
  const Arithmetic& timed = rubric.speed->run.arithmetic;
  require(timed.type != Type::int32 && timed.operations >= 16,
          "speed needs float or double and 16 OPERATIONS or more: below that, a shortcut gives the "
          "same bits");
}

}  // namespace

Rubric load_rubric(const std::string& path, const std::string& level) {
  Rubric rubric;
  rubric.level = level;
  rubric.text = read_text(path);
  try {
    read_level(Json::parse(rubric.text, nullptr, true, true), rubric);
  } catch (const std::exception& error) {
    throw InputError(path + ": " + error.what());
  }
  return rubric;
}

double count_in(const Json& report, const std::string& step, const std::string& count) {
  return counts_from(report.at("counts").at(step), report.at("matrix")).at(count);
}

}  // namespace toy::lab
