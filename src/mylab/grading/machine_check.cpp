#include "mylab/grading/machine_check.hpp"

#include <algorithm>
#include <csignal>

namespace toy::mylab {
namespace {

[[noreturn]] void stop_grading(const std::string& what, const std::string& evidence) {
  throw InputError("grading stopped, because " + what +
                   ". No student lost marks because of this. Fix the problem, and run the same "
                   "command again.\n" +
                   evidence);
}

bool ended_as(const Trial& trial, Finished::How how) {
  return trial.finished && trial.finished->how == how;
}

bool was_killed(const Trial& trial) {
  return trial.finished && trial.finished->how == Finished::How::signalled &&
         trial.finished->status == 128 + SIGKILL;
}

const char* const too_busy = "it was too busy to run the submission";

}  // namespace

Variant MachineCheck::build_starter(const VariantBuilder& builder, const fs::path& folder) const {
  Variant built = builder.build_in(folder, setup_.starter, switches_for(setup_.rubric.cases[0]));
  const std::string hint =
      setup_.containment
          ? "If the compiler may not read a part of itself, name that folder with --toolchain."
          : "";
  if (built.program.empty())
    stop_grading("the starter does not compile here", first_lines(built.log, 12) + '\n' + hint);
  return built;
}

void MachineCheck::confirm_builds(const VariantBuilder& builder, const Source& source,
                                  Variants& variants, const fs::path& folder) const {
  const auto is_sound = [](const auto& entry) { return !entry.second.program.empty(); };
  if (std::all_of(variants.begin(), variants.end(), is_sound)) return;
  require_room(setup_.work);
  build_starter(builder, ScratchFolder(setup_.work).path());
  int number = 0;
  for (auto& entry : variants) {
    if (is_sound(entry)) continue;
    Switches switches = entry.first;
    switches["ASK_CALLS"] = "1";
    const Variant& again = entry.second =
        builder.build_in(folder / std::to_string(number++), source, switches);
    if (again.was_starved) throw UnsureOfMachine(too_busy);
    // Where every build fails, one of them stands for all.
    if (std::none_of(variants.begin(), variants.end(), is_sound)) return;
  }
}

Report MachineCheck::run_starter() {
  require_room(setup_.work);
  {
    const std::lock_guard guard(lock_);
    if (starter_.program.empty()) starter_ = build_starter(setup_.builder, setup_.work / "starter");
  }
  const ScratchFolder scratch(setup_.work);
  Trial trial(setup_, setup_.rubric.cases[0], starter_, setup_.on_gpu(), scratch.path());
  trial.use_matrix(setup_, setup_.matrices.at(0));
  run_trials(setup_, {&trial});
  if (!trial.trouble().empty()) stop_grading("the starter does not run here", trial.trouble());
  return report_from(trial.report().value());
}

// If the same case runs out of time on the CPU back end too, or has a fault there, a busy GPU was
// not the cause.
bool MachineCheck::is_slow_without_gpu(const Trial& slow, const std::vector<Trial*>& trials) const {
  for (Trial* twin : trials) {
    if (twin->on_gpu() || !twin->has_same_case(slow)) continue;
    run_trials(setup_, {twin});
    return ended_as(*twin, Finished::How::timed_out) || twin->has_named_fault();
  }
  return false;
}

bool MachineCheck::confirm_runs(const std::vector<Trial*>& trials) {
  using How = Finished::How;
  bool has_failure = false;
  const Trial* slow_on_gpu = nullptr;
  std::vector<Trial*> repeated;
  for (Trial* trial : trials) {
    if (ended_as(*trial, How::starved)) throw UnsureOfMachine(too_busy);
    if (trial->on_gpu() && ended_as(*trial, How::timed_out)) slow_on_gpu = trial;
    if (!trial->finished || trial->has_verdict()) continue;
    has_failure = true;
    if (ended_as(*trial, How::exited) || ended_as(*trial, How::signalled))
      repeated.push_back(trial);
  }
  if (!has_failure) return false;
  const bool gpu_is_shared = run_starter().conditions.other_processes.value_or(0) > 0;
  if (slow_on_gpu != nullptr && gpu_is_shared && !is_slow_without_gpu(*slow_on_gpu, trials))
    throw UnsureOfMachine("it ran out of time while other programs used the GPU");
  if (repeated.empty()) return false;

  for (Trial* trial : repeated) trial->renew();
  run_trials(setup_, repeated);
  bool one_passed = false;
  for (const Trial* trial : repeated) {
    if (ended_as(*trial, How::starved)) throw UnsureOfMachine(too_busy);
    if (was_killed(*trial))
      throw UnsureOfMachine("it was killed, as happens when the machine runs out of memory");
    one_passed |= trial->trouble().empty();
  }
  return one_passed;
}

}  // namespace toy::mylab
