#include "mylab/rubric/rubric.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "exercises/rule.hpp"
#include "matrix/recipe.hpp"
#include "mylab/rubric/counts.hpp"

namespace toy::mylab {
namespace {

void require(bool is_so, const Json& value, const std::string& rule) {
  if (!is_so) value.refuse(rule);
}

double score_from(const Json& json) {
  require(json.number() >= 0 && json.number() <= 100, json, "must be a score from 0 to 100");
  return json.number();
}

std::string recipe_from(const Json& json) {
  const std::string text = json.text();
  try {
    return parse_recipe(text).text;
  } catch (const InputError& error) {
    json.refuse(std::string("holds a wrong ") + error.what());
  }
}

// Here and below, `rule` is the level's exercise, and null in the game.
void allow_case_keys(const Json& json, const Rule* rule, std::vector<std::string> others) {
  others.insert(others.end(), {"MU1", "matrix"});
  if (rule == nullptr) others.insert(others.end(), {"MU2", "OPERATIONS", "step"});
  json.allow_only(others);
}

// Without its matrix.
Case case_from(const Json& json, const Rule* rule, const std::string& name) {
  if (rule != nullptr)
    return {name, arithmetic_of(*rule, choice_from(json["MU1"], all_types)), "", {}};
  const int operations = json["OPERATIONS"].integer();
  require(operations >= 0 && operations <= max_operations, json["OPERATIONS"],
          "must be from 0 to 1000000");
  return {name,
          {choice_from(json["MU1"], all_types), choice_from(json["MU2"], all_ops), operations},
          "",
          {},
          json.has("step") ? choice_from(json["step"], all_steps) : Step::kernels};
}

Case recipe_case_from(const Json& json, const Rule* rule, const std::string& name) {
  Case result = case_from(json, rule, name);
  require(json["matrix"].is_text(), json["matrix"], "must be a recipe");
  result.recipe = recipe_from(json["matrix"]);
  return result;
}

Case any_case_from(const Json& json, const Rule* rule) {
  allow_case_keys(json, rule, {"name", "large"});
  const Json matrix = json["matrix"];
  if (const bool is_large = json.has("large") && json["large"].boolean();
      is_large || !matrix.is_array()) {
    Case result = recipe_case_from(json, rule, json["name"].text());
    result.is_large = is_large;
    return result;
  }
  Case result = case_from(json, rule, json["name"].text());
  for (const Json& length : matrix.items()) {
    require(length.count() >= 0, length, "may not be negative");
    result.lengths.push_back(length.count());
  }
  require(!result.lengths.empty(), matrix, "needs at least one column");
  return result;
}

std::vector<Case> cases_from(const Json& json, const Rule* rule) {
  std::vector<Case> cases;
  for (const Json& one : json.items()) cases.push_back(any_case_from(one, rule));
  require(!cases.empty(), json, "needs at least one case");
  require(!cases[0].is_large, json, "must start with a case that is not large");
  return cases;
}

Goal goal_from(const Json& json) {
  json.allow_only({"count", "least", "most", "says", "points", "cap"});
  const std::string count = json["count"].text();
  require(citable_counts({}).count(count) > 0, json["count"],
          "is wrong: there is no count called " + count);
  const auto bound = [&](const char* key, double otherwise) {
    if (!json.has(key)) return otherwise;
    const double value = json[key].number();
    require(value == std::floor(value) || !is_whole_count(count), json[key],
            "must hold a whole number, as " + count + " is one");
    return value;
  };
  Goal goal{count,
            bound("least", -HUGE_VAL),
            bound("most", HUGE_VAL),
            json.has("says") ? json["says"].text() : "",
            json.has("points") ? json["points"].number() : 0,
            json.has("cap") ? std::optional(score_from(json["cap"])) : std::nullopt};
  require((json.has("least") || json.has("most")) && goal.least <= goal.most, json,
          "is wrong: " + count + " takes \"least\", \"most\" or both");
  if (goal.points < 0) json["points"].refuse("may not be negative");
  return goal;
}

Limits limits_from(const Json& json, const std::string& prefix) {
  const double seconds = json[prefix + "seconds"].number();
  const int megabytes = json[prefix + "memory_mb"].integer();
  require(seconds > 0 && megabytes > 0, json, "must hold limits above 0");
  return {seconds, static_cast<std::size_t>(megabytes) << 20};
}

Thresholds thresholds_from(const Json& json) {
  const Thresholds thresholds{json["none"].number(), json["full"].number()};
  require(thresholds.none < thresholds.full && thresholds.full <= 1, json,
          "needs none < full <= 1");
  return thresholds;
}

// Whether the key is there, and holds `second` and not `first`.
bool chooses(const Json& json, const char* key, const std::string& first,
             const std::string& second) {
  if (!json.has(key)) return false;
  const std::string choice = json[key].text();
  require(choice == first || choice == second, json[key], "must be " + first + " or " + second);
  return choice == second;
}

LogScale log_scale_from(const Json& json) {
  LogScale scale{json["full"].number(), chooses(json, "with_gpu", "estimate", "clock"), {}};
  require(scale.full > 0 && scale.full <= 1, json["full"], "must be above 0, and at most 1");
  if (!json.has("estimates")) return scale;
  const Json stored = json["estimates"];
  stored.allow_only({"of", "nvcc", "starter_us", "solution_us"});
  scale.estimates = {stored["of"].text(),
                     stored["nvcc"].text(),
                     {stored["starter_us"].number(), stored["solution_us"].number()}};
  require(
      scale.estimates.times.is_wide(), stored,
      format("needs a solution that is at least {:g} times as fast as the starter", least_range));
  return scale;
}

bool has_log_scale(const Json& speed) { return chooses(speed, "scale", "linear", "log"); }

void allow_speed_keys(const Json& json, const Rule* rule) {
  if (has_log_scale(json)) {
    allow_case_keys(json, rule, {"scale", "full", "solution", "with_gpu", "estimates"});
  } else {
    allow_case_keys(json, rule, {"scale", "none", "full", "against"});
  }
}

SpeedGoal speed_goal_from(const Json& json, const Rule* rule) {
  SpeedGoal goal{recipe_case_from(json, rule, "speed"), {}};
  const Arithmetic& timed = goal.run.arithmetic;
  require(rule != nullptr || (timed.type != Type::int32 && timed.operations >= 16), json,
          "needs float or double and 16 OPERATIONS or more: below that, a shortcut gives the same "
          "bits");
  if (has_log_scale(json)) {
    goal.solution = json["solution"].text();
    goal.log = log_scale_from(json);
    return goal;
  }
  goal.of_ceiling = thresholds_from(json);
  if (json.has("against")) {
    json["against"].allow_only({"solution", "none", "full"});
    goal.solution = json["against"]["solution"].text();
    goal.of_gain = thresholds_from(json["against"]);
  }
  return goal;
}

void read_goals(const Json& counts, const Rule* rule, Rubric& rubric) {
  allow_case_keys(counts, rule, {"goals"});
  rubric.counts_in_timed_case = counts.has("goals") && counts.members().size() == 1;
  require(!rubric.counts_in_timed_case || rubric.log_scale() != nullptr, counts,
          R"(has only goals, so the level needs a "speed" with "scale": "log" to count them in)");
  rubric.counted =
      rubric.counts_in_timed_case ? rubric.speed->run : recipe_case_from(counts, rule, "counts");
  double points = 0;
  for (const Json& goal : counts["goals"].items())
    points += rubric.goals.emplace_back(goal_from(goal)).points;
  require(
      points == 0 || std::abs(points - rubric.count_points) < 1e-6, counts["goals"],
      format("has {:g} points, but the level gives {:g} for counts", points, rubric.count_points));
  require(!rubric.cites(from_host_count) || rule == nullptr, counts["goals"],
          "cites " + from_host_count + ", which only the game has: use values.to_host");
  require(!rubric.cites(from_host_count) || rubric.counted.arithmetic.type != Type::int32, counts,
          "needs float or double as MU1, for " + from_host_count);
}

Rubric with_level(Rubric rubric, const std::string& name, const Json& level) {
  level.allow_only({"exercise", "cases", "points", "bounds", "counts", "speed"});
  rubric.level = name;
  const Rule* rule = nullptr;
  if (level.has("exercise")) {
    rubric.exercise = level["exercise"].text();
    rule = find_rule(rubric.exercise);
    require(rule != nullptr, level["exercise"], "must be " + join(rule_names(), " or "));
  }
  if (rule != nullptr || level.has("cases")) rubric.cases = cases_from(level["cases"], rule);
  const Json points = level["points"];
  points.allow_only({"correct", "counts", "speed"});
  rubric.correct_points = points["correct"].number();
  rubric.count_points = points["counts"].number();
  rubric.speed_points = points["speed"].number();
  require(rubric.correct_points > 0 && rubric.count_points >= 0 && rubric.speed_points >= 0, points,
          "may not be negative, and correctness must have some");
  if (level.has("speed")) allow_speed_keys(level["speed"], rule);
  // The goals may be counted in the timed case, even where its speed is worth nothing.
  if (rubric.speed_points > 0 || (level.has("speed") && has_log_scale(level["speed"])))
    rubric.speed = speed_goal_from(level["speed"], rule);
  read_goals(level["counts"], rule, rubric);
  if (level.has("bounds")) {
    const Json bounds = level["bounds"];
    bounds.allow_only({"untouched", "attempt"});
    rubric.bounds = {score_from(bounds["untouched"]), score_from(bounds["attempt"])};
  }
  return rubric;
}

}  // namespace

std::string case_text(const Case& one) {
  return format("{} in {}(), on {}", arithmetic_text(one.arithmetic),
                one.step == Step::kernels ? "launch" : "complete", one.recipe);
}

void require_estimates(const Rubric& rubric) {
  const LogScale* scale = rubric.log_scale();
  if (scale == nullptr || scale->estimates.of == case_text(rubric.speed->run)) return;
  throw InputError(
      format("the rubric has no estimates of the starter and the solution for {}. To get them, run "
             "mylab grade --calibrate --level {}, with the same --rubric if you gave one",
             case_text(rubric.speed->run), rubric.level));
}

bool Rubric::needs_profile() const {
  return counts_in_timed_case || std::any_of(goals.begin(), goals.end(),
                                             [](const Goal& goal) { return goal.needs_profile(); });
}

bool Rubric::cites(const std::string& count) const {
  return std::any_of(goals.begin(), goals.end(),
                     [&](const Goal& goal) { return goal.count == count; });
}

Rubric load_rubric(const std::string& path, const std::string& level) {
  Rubric shared;
  shared.text = read_text(path);
  const Json json = Json::parse_strictly(shared.text, path);
  if (json.has("format")) require(json["format"] == 1, json["format"], "must be 1 for this mylab");
  json.allow_only({"format", "limits", "volatile_race", "cases", "levels"});
  require(json.has("format"), json, "needs \"format\": 1");
  json["limits"].allow_only({"seconds", "memory_mb", "large_seconds", "large_memory_mb"});
  shared.small = limits_from(json["limits"], "");
  shared.large = limits_from(json["limits"], "large_");
  if (json.has("volatile_race")) {
    shared.volatile_race = json["volatile_race"].number();
    require(shared.volatile_race >= 0 && shared.volatile_race <= 1, json["volatile_race"],
            "must be a share from 0 to 1");
  }
  shared.cases = cases_from(json["cases"], nullptr);
  // A mistake in another level is found now, and not on the night when that is graded.
  for (const auto& [name, other] : json["levels"].members()) with_level(shared, name, other);
  require(json["levels"].has(level), json, "has no level called " + level);
  return with_level(shared, level, json["levels"][level]);
}

}  // namespace toy::mylab
