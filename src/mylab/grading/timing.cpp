#include "mylab/grading/timing.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "matrix/recipe.hpp"

namespace toy::mylab {
namespace {

constexpr int most_rounds = 3;

// The ceilings and some programs, in turn on one GPU.
class Round {
 public:
  Round(const GradingSetup& setup, const std::vector<const Variant*>& variants,
        const fs::path& parent)
      : goal_(*setup.rubric.speed), scratch_(parent) {
    for (const Variant* variant : variants)
      trials.emplace_back(setup, goal_.run, *variant, true,
                          scratch_ / std::to_string(trials.size()));
    std::vector<Trial*> all(trials.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = &trials[i];
    const Arithmetic& arithmetic = goal_.run.arithmetic;
    const Index bytes = parse_recipe(goal_.run.recipe).nonzeros * bytes_per_value(arithmetic.type);
    probe_ = run_trials(setup, all,
                        {std::to_string(bytes), std::string(name_of(arithmetic.type)),
                         std::string(name_of(arithmetic.op))})
                 .value();
  }

  SpeedReading reading(std::size_t i) const {
    const Json json = trials[i].report().value();
    const Report report = report_from(json);
    if (!report.of(goal_.run.step).times) json.refuse("holds no times");
    return read_speed(goal_, probe_.ceilings.value(), report);
  }

  // For code that is known to be right.
  SpeedReading sure_reading(std::size_t i, const std::string& name) const {
    if (const std::string trouble = trials[i].trouble(); !trouble.empty())
      throw GpuError(format("grading stopped, because {} could not be timed. {}", name, trouble));
    return reading(i);
  }

  Json evidence() const {
    return Json::object(
        {{"case", "speed"}, {"probe", to_json(probe_)}, {"report", trials.back().report()}});
  }

  std::vector<Trial> trials;

 private:
  const SpeedGoal& goal_;
  ScratchFolder scratch_;
  Probe probe_;
};

// The logarithmic scale compares times alone, and noise only ever lengthens those.
void keep_better(const SpeedGoal& goal, std::optional<SpeedReading>& best,
                 const SpeedReading& reading) {
  if (!best || (goal.log && reading.median_ms < best->median_ms)) best = reading;
  if (!goal.log) best = better_of(*best, reading);
}

struct Contender {
  const Source* source;
  Switches switches;
  Variant variant = {};
  std::optional<SpeedReading> best = {};

  std::string label() const {
    std::string text = source->name;
    for (const auto& [name, value] : switches) text += format(" {}={}", name, value);
    return text;
  }
};

// The solution is the last.
std::vector<Contender> build_contenders(const GradingSetup& setup, const Source& solution) {
  std::vector<Contender> all{{&setup.starter, {}}};
  for (const char* block : {"128", "256"}) {
    // No switch brings an exercise's starter near the solution.
    if (!setup.rubric.exercise.empty() || setup.rubric.log_scale() != nullptr) break;
    for (const char* unroll : {"automatic", "64"})
      all.push_back({&setup.starter, {{"MU3", block}, {"MU5", "whole"}, {"UNROLL", unroll}}});
  }
  all.push_back({&solution, {}});
  const auto build = [&](Index i, Index) {
    Switches switches = switches_for(setup.rubric.speed->run);
    switches.insert(all[i].switches.begin(), all[i].switches.end());
    all[i].variant =
        setup.builder.build_in(setup.work / format("contender-{}", i), *all[i].source, switches);
  };
  parallel_for(static_cast<Index>(all.size()), 1, build, usable_jobs());
  return all;
}

// Whether a little noise in any of the three times would move the mark.
bool is_close(const SpeedGoal& goal, const Clocked& clocked, bool is_first_round) {
  const double share = clocked.own->share();
  if (goal.log) return clocked.range->solution.share() < 5 * clocked.range->starter.share();
  const Thresholds thresholds = thresholds_for(goal, clocked.range);
  return share > thresholds.none * (is_first_round ? 0.8 : 1) && share < thresholds.full;
}

}  // namespace

Calibration calibrate(const GradingSetup& setup, const Source& solution) {
  std::vector<Contender> all = build_contenders(setup, solution);
  std::vector<const Variant*> variants(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) variants[i] = &all[i].variant;
  Calibration found;
  for (int i = 0; i < most_rounds && (i == 0 || !found.range.is_wide()); ++i) {
    const Round round(setup, variants, setup.work);
    for (std::size_t j = 0; j < all.size(); ++j)
      keep_better(*setup.rubric.speed, all[j].best, round.sure_reading(j, all[j].label()));
    const Contender& starter = *std::max_element(
        all.begin(), all.end() - 1,
        [](const auto& a, const auto& b) { return a.best->share() < b.best->share(); });
    found = {starter.variant, all.back().variant, {*starter.best, *all.back().best}, {}};
  }
  for (const Contender& one : all) {
    found.readings.push_back({{"code", one.label()},
                              {"median_ms", one.best->median_ms},
                              {"ceiling_ms", one.best->floor_ms},
                              {"share", one.best->share()}});
    if (!one.best->noise.empty()) warn(one.label() + ": " + one.best->noise);
  }
  return found;
}

std::string calibration_text(const GradingSetup& setup, const Calibration& calibration) {
  SpeedGoal goal = *setup.rubric.speed;
  std::string text =
      format("device    {}\n\n{}\n", describe(setup.device), text_table(calibration.readings));
  if (goal.log) return text;
  text += format("The rubric has \"none\": {:g}, \"full\": {:g}.\n", goal.of_ceiling.none,
                 goal.of_ceiling.full);
  if (!calibration.range.is_wide()) {
    return text +
           "On this GPU the case does not separate the solution from the starter. Change its " +
           (setup.rubric.exercise.empty() ? "OPERATIONS (mylab device shows the ridge)"
                                          : "matrix") +
           ", or give speed 0 points.\n";
  }
  if (goal.solution.empty()) goal.of_gain = {0.2, 0.6};
  const Thresholds proposal = thresholds_for(goal, calibration.range);
  return text + format("For this GPU, try \"none\": {:g}, \"full\": {:g}.\n",
                       rounded(proposal.none), rounded(std::min(proposal.full, 1.0)));
}

const std::optional<Calibration>& Timer::calibration() {
  const std::lock_guard guard(lock_);
  if (calibration_ || !setup_.solution) return calibration_;
  print(stderr, "timing the starter and the solution\n");
  calibration_ = calibrate(setup_, *setup_.solution);
  if (!calibration_->range.is_wide()) {
    warn(format(
        "on this GPU the solution is hardly faster than the starter, so speed is {}. --calibrate "
        "shows their times",
        setup_.rubric.log_scale() != nullptr ? "marked by the estimate" : "not graded"));
  }
  return calibration_;
}

// The first round is the submission's alone, and settles a clear case. In any other, the starter
// and the solution run beside it, since the machine may have changed since they were timed.
std::optional<Clocked> Timer::clock(const Variant& variant, const fs::path& scratch,
                                    Assessment& assessment) {
  const SpeedGoal& goal = *setup_.rubric.speed;
  const std::optional<Calibration>& known = calibration();
  if (known && !known->range.is_wide()) return std::nullopt;
  std::vector<const Variant*> variants{&variant};
  std::optional<SpeedReading> starter, solution;
  Clocked found;
  if (known) found.range = known->range;
  for (int i = 0; i < most_rounds; ++i) {
    if (known && i == 1 && (!goal.log || is_close(goal, found, false)))
      variants.insert(variants.begin(), {&known->starter, &known->solution});
    Round round(setup_, variants, scratch);
    assessment.runs.push_back(round.evidence());
    if (variants.size() > 1) {
      keep_better(goal, starter, round.sure_reading(0, "the starter"));
      keep_better(goal, solution, round.sure_reading(1, "the solution"));
      const SpeedRange now{*starter, *solution};
      found.range = now.is_wide() ? now : known->range;
    }
    if (const std::string trouble = round.trials.back().trouble(); !trouble.empty()) {
      if (machine_.confirm_runs({&round.trials.back()}))
        throw UnsureOfMachine("its timed run failed once, and then passed");
      return Clocked{std::nullopt, trouble, found.range, ""};
    }
    keep_better(goal, found.own, round.reading(variants.size() - 1));
    found.doubt =
        doubt_about(goal.log ? Thresholds() : thresholds_for(goal, found.range), *found.own);
    if (found.doubt.empty() && !is_close(goal, found, i == 0)) break;
  }
  return found;
}

void Timer::add_linear_mark(const Variant* variant, const fs::path& scratch,
                            Assessment& assessment) {
  const Rubric& rubric = setup_.rubric;
  const auto add = [&](const std::optional<Points>& points, const std::string& why) {
    assessment.marks.push_back({Part::speed, "Speed", points, why});
  };
  if (!setup_.on_gpu()) return add(std::nullopt, "There is no GPU here.");
  const std::optional<Calibration>& known = calibration();
  if (known && !known->range.is_wide())
    return add(std::nullopt, "On this GPU the level's solution is hardly faster than the starter.");
  const Points nothing = points_for(0, rubric.speed_points);
  if (variant == nullptr) return add(nothing, "Speed counts only when every case is correct.");

  const Clocked clocked = clock(*variant, scratch, assessment).value();
  if (!clocked.own) {
    assessment.add_review("it passed every case, but not the timed run");
    const Case& run = rubric.speed->run;
    return add(nothing, clocked.trouble + "\nTry: " + command_to_try(run, run.recipe));
  }
  assessment.add_review(clocked.doubt);
  assessment.marks.push_back(mark_speed(rubric, *clocked.own, clocked.range));
}

}  // namespace toy::mylab
