#include "harness/repetitions.hpp"

#include <fmt/format.h>

#include <random>

#include "common/random.hpp"
#include "common/stopwatch.hpp"
#include "gpu/device.hpp"
#include "gpu/monitor.hpp"
#include "tally/tally.hpp"

namespace toy::harness {
namespace {

// A quick step gets 50 repetitions, and a slow one as few as give a spread, or just one.
bool has_enough(std::size_t samples, double spent_ms) {
  return samples >= 50 || (samples >= 7 && spent_ms >= 200) || (samples >= 3 && spent_ms >= 1500) ||
         (samples >= 1 && spent_ms >= 5000 * static_cast<double>(samples));
}

struct WrongResult {};

class Repeater {
 public:
  Repeater(const Steps& steps, Buffers& buffers, Judge& judge, RunResult& result)
      : steps_(steps), buffers_(buffers), judge_(judge), result_(result) {}

  // The values are where the matrix has them, so that a wrong entry's row and column are its place.
  double first_run(Step step) {
    boundary(step).warm_ups = 1;
    const char* hint = step == Step::complete
                           ? ". launch() by itself was right, so look at the copies and the waits"
                           : "";
    return run(step, 0, hint, &boundary(step).counts).total_ms;
  }

  void measure(Step step, double first_ms, int repeat) {
    Boundary& times = boundary(step);
    if (first_ms < 100) {
      run_rotated(step);
      ++times.warm_ups;
    }
    const Stopwatch watch;
    while (repeat > 0 ? static_cast<int>(times.samples_ms.size()) < repeat
                      : !has_enough(times.samples_ms.size(), watch.elapsed_ms())) {
      const Lap lap = run_rotated(step);
      times.samples_ms.push_back(lap.total_ms);
      times.issue_samples_ms.push_back(lap.issue_ms);
    }
  }

#ifdef MYTOY_EMULATOR
  void try_other_orders(Step step, double first_ms, int repeat) {
    using emulator::Order;
    for (const auto& [order, how] : {std::pair{Order::newest_first, "newest first"},
                                     {Order::shuffled, "in a shuffled order"},
                                     {Order::at_once, "as soon as it was queued"}}) {
      emulator::set_order(order);
      run(step, 0,
          fmt::format(
              ", with the queued work run {}.\nCUDA allows that order too: a wait is missing",
              how));
      if (first_ms > 2000) break;
    }
    emulator::set_order(Order::oldest_first);
    for (int i = 0; i < std::max(repeat, 1); ++i) run_rotated(step);
  }
#endif

 private:
  Boundary& boundary(Step step) {
    return step == Step::launch ? result_.kernels : result_.complete;
  }

  Lap run(Step step, Index offset, const std::string& circumstance, Counts* counts = nullptr) {
    const char* where = step == Step::launch ? "in launch()" : "in complete()";
    buffers_.reset(step, offset);
    if (counts != nullptr) tally::start();
    const Lap lap = time_on_device(step == Step::launch ? steps_.launch : steps_.complete, where);
    if (counts != nullptr) *counts = tally::stop();
    // Asking takes time, so it follows only the first timed repetition and every eighth after it.
    if (boundary(step).samples_ms.size() % 8 == 0) monitor_.look();
    result_.conditions = monitor_.conditions();
    if (judge_.accepts(step, offset)) return lap;
    result_.circumstance = where + circumstance;
    throw WrongResult{};
  }

  // A fresh offset makes any result that was kept from an earlier repetition wrong.
  Lap run_rotated(Step step) {
    const Index count = result_.matrix.nonzeros;
    if (count > 1) offset_ = (offset_ + 1 + random_.below(count - 1)) % count;
    if (count > 1 && offset_ == 0) offset_ = 1;
    return run(step, offset_,
               ", on a repetition, which gets the same values in other places.\nIs something kept "
               "from an earlier call, or is there a race?");
  }

  const Steps& steps_;
  Buffers& buffers_;
  Judge& judge_;
  RunResult& result_;
  Monitor monitor_{result_.device};
  Random random_{emulated ? 1 : std::random_device()()};
  Index offset_ = 0;
};

}  // namespace

void run_repetitions(const Steps& steps, Buffers& buffers, Judge& judge, int repeat,
                     RunResult& result) {
  Repeater repeater(steps, buffers, judge, result);
  try {
    result.once.first_launch_ms = repeater.first_run(Step::launch);
    const double first_complete_ms = repeater.first_run(Step::complete);
    for (const auto& [step, first_ms] : {std::pair{Step::launch, result.once.first_launch_ms},
                                         {Step::complete, first_complete_ms}}) {
#ifdef MYTOY_EMULATOR
      repeater.try_other_orders(step, first_ms, repeat);
#else
      repeater.measure(step, first_ms, repeat);
#endif
    }
  } catch (const WrongResult&) {
    result.kernels.samples_ms.clear();
    result.complete.samples_ms.clear();
  }
}

}  // namespace toy::harness
