#include "mylab/grading/estimated_run.hpp"

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/text.hpp"

namespace toy::mylab {
namespace {

// The cases look for faults. Without those checks, this run needs half the time and memory.
Trial profiled_repetition(const GradingSetup& setup, const Variant& variant, const fs::path& folder,
                          const char* check) {
  Trial trial(setup, setup.rubric.speed->run, variant, false, folder);
  trial.ask_for_profile(true);
  trial.limit_instructions();
  trial.command.words.insert(trial.command.words.end(), {"--check", check});
  std::vector<std::string>& environment = trial.command.environment;
  environment.insert(environment.end(), {"MYTOY_NO_CHECK=1", "MYTOY_PROFILE_REPETITION=1"});
  return trial;
}

}  // namespace

Trial estimating_trial(const GradingSetup& setup, const Variant& variant, const fs::path& folder) {
  return profiled_repetition(setup, variant, folder, "all");
}

Trial sampling_trial(const GradingSetup& setup, const Variant& variant, const fs::path& folder) {
  Trial trial = profiled_repetition(setup, variant, folder, "off");
  std::vector<std::string>& environment = trial.command.environment;
  environment.insert(environment.end(), {"MYTOY_SAMPLE=32", "MYTOY_SAMPLE_ANY_KERNEL=1"});
  return trial;
}

// A loop on the host adds about one double in a nanosecond.
double EstimatedRun::host_us() const {
  constexpr double host_gbs = 8;
  return step == Step::kernels ? profile->bytes_to_host / host_gbs / 1e3 : 0;
}

EstimatedRun::EstimatedRun(Step step, const Trial& whole, const Trial* sampled)
    : trouble(whole.trouble()), step(step) {
  const Trial& last = sampled != nullptr ? *sampled : whole;
  const std::optional<Json> json = last.report();
  const std::optional<Profile> found = last.profile();
  if (!json || !found || found->path_us.sum() <= 0) return;
  profile = found;
  report = report_from(*json);
  is_sampled = sampled != nullptr;
  if (is_sampled) trouble.clear();
  is_wrong = !trouble.empty();
}

Json EstimatedRun::evidence() const {
  if (!profile) return Json::object({{"case", "estimate"}, {"report", Json()}});
  return Json::object(
      {{"case", "estimate"},
       {"estimate", path_json(profile->path_us).with({{"host_microseconds", host_us()}})},
       {"report", report->json}});
}

RivalTimes estimate_rivals(const GradingSetup& setup, const Source& solution) {
  const std::array sources{&setup.starter, &solution};
  std::array<double, 2> us{};
  const auto estimate = [&](Index i, Index) {
    const ScratchFolder scratch(setup.work);
    const Variant variant = setup.cpu_builder().build_in(
        scratch / "build", *sources[i], profiled(switches_for(setup.rubric.speed->run)));
    Trial trial = estimating_trial(setup, variant, scratch / "run");
    run_trials(setup, {&trial});
    const EstimatedRun run(setup.rubric.speed->run.step, trial, nullptr);
    if (!run.profile || run.is_wrong)
      throw InputError(format("{} gets no estimate. {}", sources[i]->name, run.trouble));
    us[i] = run.microseconds();
  };
  parallel_for(2, 1, estimate, usable_jobs());
  return {us[0], us[1]};
}

std::string estimates_text(const GradingSetup& setup, const RivalTimes& rivals) {
  const std::string times =
      format("On an H100, the starter takes {} and the solution {}.\n{}.\n",
             about(rivals.starter_us), about(rivals.solution_us), estimate_notice);
  if (!rivals.is_wide())
    return times + "The case does not separate the solution from the starter. Change its matrix.\n";
  return times + format(
                     "Put this into the level's \"speed\":\n\"estimates\": {{\"of\": \"{}\", "
                     "\"nvcc\": \"{}\", \"starter_us\": {:.1f}, \"solution_us\": {:.1f}}}\n",
                     case_text(setup.rubric.speed->run), setup.nvcc, rivals.starter_us,
                     rivals.solution_us);
}

}  // namespace toy::mylab
