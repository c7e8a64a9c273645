#include "mylab/grading/rubric.hpp"

#include <cmath>

#include "common/error.hpp"
#include "common/files.hpp"
#include "matrix/recipe.hpp"
#include "mylab/profiling/profile_report.hpp"

namespace toy::mylab {
namespace {

void require(bool holds, const Json& value, const std::string& rule) {
  if (!holds) value.refuse(rule);
}

std::string recipe_from(const Json& json) {
  const std::string text = json.text();
  try {
    return parse_recipe(text).text;
  } catch (const InputError& error) {
    json.refuse(std::string("holds a wrong ") + error.what());
  }
}

// Without its matrix.
Case case_from(const Json& json, const std::string& name) {
  const int operations = json["OPERATIONS"].integer();
  require(operations >= 0 && operations <= max_operations, json["OPERATIONS"],
          "must be from 0 to 1000000");
  return {name,
          {choice_from(json["MU1"], all_types), choice_from(json["MU2"], all_ops), operations},
          "",
          {},
          json.has("step") ? choice_from(json["step"], all_steps) : Step::kernels};
}

Case recipe_case_from(const Json& json, const std::string& name) {
  Case result = case_from(json, name);
  require(json["matrix"].is_text(), json["matrix"], "must be a recipe");
  result.recipe = recipe_from(json["matrix"]);
  return result;
}

Case any_case_from(const Json& json) {
  const Json matrix = json["matrix"];
  if (!matrix.is_array()) return recipe_case_from(json, json["name"].text());
  Case result = case_from(json, json["name"].text());
  for (const Json& length : matrix.items()) {
    require(length.count() >= 0, length, "may not be negative");
    result.lengths.push_back(length.count());
  }
  require(!result.lengths.empty(), matrix, "needs at least one column");
  return result;
}

Goal goal_from(const Json& json) {
  Goal goal{json["count"].text(), json.has("least") ? json["least"].number() : -HUGE_VAL,
            json.has("most") ? json["most"].number() : HUGE_VAL};
  require(citable_counts({}, {}, {}).count(goal.count) > 0, json["count"],
          "is wrong: there is no count called " + goal.count);
  const std::size_t bounds = std::size_t{json.has("least")} + json.has("most");
  require(bounds > 0 && json.members().size() == 1 + bounds && goal.least <= goal.most, json,
          "is wrong: " + goal.count + " takes \"least\", \"most\" or both");
  return goal;
}

Limits limits_from(const Json& json, const std::string& prefix) {
  const double seconds = json[prefix + "seconds"].number();
  const double megabytes = json[prefix + "memory_mb"].number();
  require(seconds > 0 && megabytes > 0, json, "must hold limits above 0");
  return {seconds, static_cast<std::size_t>(megabytes) << 20};
}

SpeedGoal speed_goal_from(const Json& json) {
  SpeedGoal goal{recipe_case_from(json, "speed"), json["none"].number(), json["full"].number()};
  require(goal.none < goal.full && goal.full <= 1, json, "needs none < full <= 1");
  require(goal.run.arithmetic.type != Type::int32 && goal.run.arithmetic.operations >= 16, json,
          "needs float or double and 16 OPERATIONS or more: below that, a shortcut gives the same "
          "bits");
  return goal;
}

void read_level(const Json& level, Rubric& rubric) {
  const Json points = level["points"];
  rubric.correct_points = points["correct"].number();
  rubric.count_points = points["counts"].number();
  rubric.speed_points = points["speed"].number();
  require(rubric.correct_points > 0 && rubric.count_points >= 0 && rubric.speed_points >= 0, points,
          "may not be negative, and correctness must have some");
  rubric.counted = recipe_case_from(level["counts"], "counts");
  for (const Json& goal : level["counts"]["goals"].items()) rubric.goals.push_back(goal_from(goal));
  if (rubric.speed_points > 0) rubric.speed = speed_goal_from(level["speed"]);
}

}  // namespace

bool Rubric::needs_profile() const {
  return std::any_of(goals.begin(), goals.end(),
                     [](const Goal& goal) { return goal.needs_profile(); });
}

Rubric load_rubric(const std::string& path, const std::string& level) {
  Rubric rubric;
  rubric.level = level;
  rubric.text = read_text(path);
  const Json json = Json::parse(rubric.text, path);
  require(json["format"] == 1, json["format"], "must be 1 for this mylab");
  require(json["levels"].has(level), json, "has no level called " + level);
  rubric.small = limits_from(json["limits"], "");
  rubric.large = limits_from(json["limits"], "large_");
  for (const Json& one : json["cases"].items()) rubric.cases.push_back(any_case_from(one));
  require(!rubric.cases.empty(), json["cases"], "needs at least one case");
  read_level(json["levels"][level], rubric);
  return rubric;
}

std::map<std::string, double> citable_counts(const Counts& counts, const MatrixFacts& matrix,
                                             const Profile& profile) {
  const auto nonzeros = static_cast<double>(matrix.nonzeros);
  const auto columns = static_cast<double>(matrix.columns - matrix.empty_columns);
  std::map<std::string, double> all{
      {"launches_per_column", counts.launches / columns},
      {"blocks_per_column", counts.blocks / columns},
      {"idle_threads_per_column", (32.0 * counts.warps - nonzeros) / columns},
      {"threads_per_nonzero", counts.threads / nonzeros},
      {"busiest_stream_over_fair_share", counts.busiest_stream_share * counts.streams}};
  for (const auto& [name, count] : named_counts) all[name] = static_cast<double>(counts.*count);
  all.merge(totals_of(profile));
  return all;
}

}  // namespace toy::mylab
