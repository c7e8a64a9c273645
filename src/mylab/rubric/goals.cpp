#include "mylab/rubric/goals.hpp"

#include <algorithm>
#include <cmath>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"

namespace toy::mylab {
namespace {

const std::string goals_title = "Count goals";

std::string count_in_words(const Goal& goal) {
  return goal.says.empty() ? replaced(replaced(goal.count, "_", " "), ".", ": ") : goal.says;
}

std::string goal_name(const Goal& goal) { return count_in_words(goal) + ", " + target_of(goal); }

// With as many digits as it takes to show that a goal was missed.
std::string value_text(const Goal& goal, double value) {
  const auto looks_like = [&](double bound) {
    return value != bound && format("{:.4g}", value) == format("{:.4g}", bound);
  };
  if (looks_like(goal.least) || looks_like(goal.most)) return format("{:.9g}", value);
  return std::abs(value) >= 1e4 ? format("{:.0f}", value) : format("{:.4g}", value);
}

struct Bound {
  double score;
  std::string why;
};

// Empty if the file has earned points for what the level teaches, or if the level gives none.
std::string lack_of_progress(const Rubric& rubric, const Effort& effort,
                             const std::vector<Mark>& marks) {
  const bool has_goals = rubric.count_points > 0;
  const bool has_speed = rubric.log_scale() != nullptr && rubric.speed_points > 0;
  if (has_goals && (!effort.could_be_counted || total_of(marks, Part::counts).earned > 0))
    return "";
  if (has_speed)
    return total_of(marks, Part::speed).earned > 0 ? "" : "It earns no points for speed yet.";
  return has_goals ? "It earns no points for the level's goals yet." : "";
}

std::optional<Bound> lowest_cap(const Rubric& rubric, const Effort& effort,
                                const std::vector<Mark>& marks) {
  const Mark& goals = *std::find_if(marks.begin(), marks.end(),
                                    [](const Mark& mark) { return mark.part == Part::counts; });
  std::vector<Bound> caps;
  if (rubric.bounds && effort.is_untouched) {
    caps.push_back({rubric.bounds->untouched,
                    "This is the starter, apart from names, comments, layout and switches."});
  }
  for (const Goal& goal : rubric.goals) {
    if (goal.cap && std::count(goals.missed.begin(), goals.missed.end(), goal_name(goal)) > 0)
      caps.push_back({*goal.cap, "It misses this goal: " + goal_name(goal) + "."});
  }
  if (const std::string lack = lack_of_progress(rubric, effort, marks);
      rubric.bounds && !lack.empty())
    caps.push_back({rubric.bounds->attempt, lack});
  if (caps.empty()) return std::nullopt;
  return *std::min_element(caps.begin(), caps.end(),
                           [](const Bound& a, const Bound& b) { return a.score < b.score; });
}

}  // namespace

std::string target_of(const Goal& goal) {
  if (goal.least == goal.most) return format("exactly {:g}", goal.most);
  if (std::isinf(goal.least)) return format("at most {:g}", goal.most);
  return std::isinf(goal.most) ? format("at least {:g}", goal.least)
                               : format("{:g} to {:g}", goal.least, goal.most);
}

std::string worth_of(const Goal& goal) {
  std::vector<std::string> parts;
  if (goal.points > 0) parts.push_back(format("{:g} points", goal.points));
  if (goal.cap) parts.push_back(format("without it, the score is at most {:g}", *goal.cap));
  return join(parts, "; ");
}

Mark mark_goals(const Rubric& rubric, const Measured& measured, const std::string& trouble) {
  const auto counts = citable_counts(measured);
  Mark mark{Part::counts, goals_title, {}, "On " + rubric.counted.recipe + ":"};
  double earned = 0;
  bool has_points = false;
  for (const Goal& goal : rubric.goals) {
    const double value = counts.at(goal.count);
    const bool met = value >= goal.least && value <= goal.most;
    has_points |= goal.points > 0;
    earned += met ? goal.points : 0;
    if (!met) mark.missed.push_back(goal_name(goal));
    mark.output +=
        format("\n{:<7}{}{} {}; the goal is {}", met ? "met" : "MISSED", count_in_words(goal),
               goal.says.empty() ? " is" : ":", value_text(goal, value), target_of(goal));
    if (!met && !worth_of(goal).empty()) mark.output += " (" + worth_of(goal) + ")";
  }
  // Goals that only cap the score hold in a wrong run too.
  const bool has_gone_wrong = !trouble.empty() && rubric.count_points > 0;
  if (has_gone_wrong) {
    if (!has_points) return unmeasured_goals(rubric, trouble);
    const bool did_little = rubric.needs_profile() && share_of_values_used(measured, rubric) < 0.9;
    mark.output += did_little
                       ? "\nThese goals earn no points, because the kernels left many values out. "
                       : "\nThese goals earn half of their points, because that run went wrong. ";
    mark.output += trouble;
    earned = did_little ? 0 : earned / 2;
  }
  const bool passed = mark.missed.empty() && !has_gone_wrong;
  mark.points = {passed ? rubric.count_points : earned, rubric.count_points, passed};
  return mark;
}

Mark unmeasured_goals(const Rubric& rubric, const std::string& why) {
  return {Part::counts, goals_title, points_for(0, rubric.count_points), why};
}

Mark volatile_race_mark(const Rubric& rubric, const std::vector<Mark>& marks,
                        const std::string& race) {
  const double share = rubric.volatile_race.value();
  return {Part::bound, format("a race within a warp costs {} of the score", format_percent(share)),
          Points{-share * total_of(marks).earned, 0, false},
          "This race is a fault. A case with right results still passes in spite of the race.\n" +
              race};
}

void apply_bounds(const Rubric& rubric, const Effort& effort, Assessment& assessment) {
  std::vector<Mark>& marks = assessment.marks;
  const Points sum = total_of(marks);
  const double score = 100 * sum.earned / sum.most;
  std::optional<Bound> bound;
  if (rubric.bounds && score < rubric.bounds->attempt && !effort.is_untouched) {
    if (effort.reached_kernels) {
      bound = {rubric.bounds->attempt, "It is a real attempt."};
    } else {
      assessment.add_review("no kernel was seen at work, so it got nothing for the attempt");
    }
  }
  const std::optional<Bound> cap = lowest_cap(rubric, effort, marks);
  if (cap && cap->score < (bound ? bound->score : score)) bound = cap;
  if (bound && bound->score != score) {
    const bool raises = bound->score > score;
    marks.push_back({Part::bound,
                     format("the score is {} to {:g}", raises ? "raised" : "lowered", bound->score),
                     Points{bound->score / 100 * sum.most - sum.earned, 0, raises}, bound->why});
  }
  if (effort.is_untouched && rubric.bounds) assessment.status = "untouched";
  if (effort.is_untouched && !rubric.bounds) assessment.add_review("it is the untouched starter");
}

}  // namespace toy::mylab
