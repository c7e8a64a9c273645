#include "harness/exercise.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <utility>

#include "common/format.hpp"
#include "common/random.hpp"
#include "common/stopwatch.hpp"
#include "device/counter.hpp"
#include "device/device.hpp"
#include "device/errors.hpp"
#include "measure/monitor.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#include "emulator/tools/timing/timer.hpp"
#endif

namespace toy::harness {
namespace {

// A quick step gets 50 repetitions, and a slow one as few as give a spread, or just one.
bool has_enough(std::size_t samples, double spent_ms) {
  return samples >= 50 || (samples >= 7 && spent_ms >= 200) || (samples >= 3 && spent_ms >= 1500) ||
         (samples >= 1 && spent_ms >= 5000 * static_cast<double>(samples));
}

// A step runs many times, and what it prints should appear once. While this lives, standard output
// goes nowhere.
class QuietOutput {
 public:
  QuietOutput() {
    std::fflush(stdout);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
  }
  QuietOutput(const QuietOutput&) = delete;
  QuietOutput& operator=(const QuietOutput&) = delete;
  ~QuietOutput() {
    std::fflush(stdout);
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_ = dup(STDOUT_FILENO);
};

struct WrongResult {};

class Repeater {
 public:
  Repeater(const Steps& steps, Exercise& exercise, const CacheFlusher& cache,
           const Options& options, RunResult& result)
      : steps_(steps), exercise_(exercise), cache_(cache), options_(options), result_(result) {}

  // The values are where the matrix has them, so that a wrong entry's row and column are its place.
  double first_run(Step step) {
    boundary(step).warm_ups = 1;
    // A profile runs only one of the steps.
    const char* hint = step == Step::complete && result_.kernels.warm_ups > 0
                           ? ". launch() by itself was right, so look at the copies and the waits"
                           : "";
    return run(step, std::nullopt, hint, &boundary(step).counts).total_ms;
  }

  void measure(Step step, double first_ms) {
    Boundary& times = boundary(step);
    if (first_ms < 100) {
      run_varied(step);
      ++times.warm_ups;
    }
    const Stopwatch watch;
    while (options_.repeat > 0 ? static_cast<int>(times.samples_ms.size()) < options_.repeat
                               : !has_enough(times.samples_ms.size(), watch.elapsed_ms())) {
      const Lap lap = run_varied(step);
      times.samples_ms.push_back(lap.total_ms);
      times.issue_samples_ms.push_back(lap.issue_ms);
    }
  }

#ifdef MYTOY_EMULATOR
  void repeat(Step step) {
    for (int i = 0; i < std::max(options_.repeat, 1); ++i) run_varied(step);
  }

  // The grader profiles a repetition, just as a GPU times one. So work that prepare() has done on
  // the first values does not help, and work that only the first call does costs nothing.
  void profile_repetition(Step step) {
    try {
      run(step, std::nullopt, "");
    } catch (const WrongResult&) {
      const std::optional<Verdict> verdict = result_.verdict;
      first_run(step);  // A wrong result needs a profile too.
      result_.verdict = verdict;
      throw;
    }
    emulator::set_swapped_starts(true);
    run_varied(step, &boundary(step).counts);
  }

  // Where threads cooperate, a result can depend on their order without a race, through atomics.
  void repeat_with_swapped_starts(Step step) {
    emulator::set_swapped_starts(true);
    run(step, random_.bits(),
        ", on a repetition with other values, in which blocks and warps start in another order.\n"
        "CUDA allows any order, so the results must not depend on the order");
    emulator::set_swapped_starts(false);
  }
#endif

 private:
  Boundary& boundary(Step step) {
    return step == Step::kernels ? result_.kernels : result_.complete;
  }

  Lap run(Step step, std::optional<std::uint64_t> variation, const std::string& circumstance,
          Counts* counts = nullptr) {
    const char* where = step == Step::kernels ? "in launch()" : "in complete()";
    exercise_.fill(step, variation);
    cache_.flush();
    if (counts != nullptr) counter().start();
#ifdef MYTOY_EMULATOR
    finish_checked("before the clock started");  // Filling the buffers is no part of an estimate.
    emulator::set_profiled(counts != nullptr && std::getenv("MYTOY_PROFILE") != nullptr);
    if (counts != nullptr) emulator::start_estimate();
#endif
    const Lap lap = time_on_device(step == Step::kernels ? steps_.launch : steps_.complete, where);
    if (counts != nullptr) *counts = counter().stop();
#ifdef MYTOY_EMULATOR
    if (const auto& estimate = emulator::finish_estimate(); estimate && counts != nullptr)
      boundary(step).estimate = step_estimate_of(*estimate);
    result_.estimated_card = emulator::estimated_card();
    emulator::set_profiled(false);
    emulator::mute_kernels_that_printed();
#endif
    // Asking takes time, so it follows only the first timed repetition and every eighth after it.
    if (boundary(step).samples_ms.size() % 8 == 0) monitor_.look();
    result_.conditions = monitor_.conditions();
    if (results_are_right(step)) return lap;
    result_.circumstance = where + circumstance;
    throw WrongResult{};
  }

  bool results_are_right(Step step) {
    if (options_.check == "off") {
      if (!std::exchange(has_fetched_, true)) exercise_.fetch(step);
      return true;
    }
    const std::string faults = take_faults();
    result_.once.check_ms += time_ms([&] {
      exercise_.fetch(step);
      result_.verdict = exercise_.check(step, boundary(step).counts, faults);
    });
    return !result_.failed();
  }

  // Makes any result that was kept from an earlier repetition wrong.
  Lap run_varied(Step step, Counts* counts = nullptr) {
    return run(step, random_.bits(),
               ", on a repetition, for which the buffers hold other values.\nIs something kept "
               "from an earlier call, or is there a race?",
               counts);
  }

  const Steps& steps_;
  Exercise& exercise_;
  const CacheFlusher& cache_;
  const Options& options_;
  RunResult& result_;
  Monitor monitor_{result_.device};
  Random random_{emulated ? 1 : std::random_device()()};
  bool has_fetched_ = false;
};

}  // namespace

void run_repetitions(const Steps& steps, Exercise& exercise, const CacheFlusher& cache,
                     const Options& options, RunResult& result) {
  Repeater repeater(steps, exercise, cache, options, result);
  try {
#ifdef MYTOY_EMULATOR
    // When mylab asks for a profile, only that step runs.
    if (const char* name = std::getenv("MYTOY_PROFILE_STEP")) {
      const Step step = named(all_steps, name).value();
      if (std::getenv("MYTOY_PROFILE_REPETITION") != nullptr)
        return repeater.profile_repetition(step);
      repeater.first_run(step);
      return;
    }
#endif
    result.once.first_launch_ms = repeater.first_run(Step::kernels);
    [[maybe_unused]] const double first_complete_ms =
        steps.complete ? repeater.first_run(Step::complete) : 0;
    const QuietOutput quiet;
#ifdef MYTOY_EMULATOR
    repeater.repeat(Step::kernels);
    if (steps.complete) {
      repeater.repeat(Step::complete);
    } else {
      repeater.repeat_with_swapped_starts(Step::kernels);
    }
#else
    repeater.measure(Step::kernels, result.once.first_launch_ms);
    if (steps.complete) repeater.measure(Step::complete, first_complete_ms);
#endif
  } catch (const WrongResult&) {
    result.kernels.samples_ms.clear();
    result.complete.samples_ms.clear();
  }
}

}  // namespace toy::harness
