#include "harness/sampling.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/error.hpp"
#include "common/files.hpp"
#include "device/counter.hpp"
#include "device/errors.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#include "emulator/tools/timing/timer.hpp"
#endif

namespace toy::harness {

void run_again_with_all_blocks(char** argv) {
  std::fflush(nullptr);
  setenv("MYTOY_ALL_BLOCKS", "1", 1);
  execv(own_program().c_str(), argv);
  throw GpuError(
      "a sample of blocks was not enough, and the program cannot start again. Give --check all");
}

#ifdef MYTOY_EMULATOR

// The limits count operations and not seconds, so that every machine takes the same sample.
double share_of_blocks_to_run(const Options& options, Index nonzeros, const OutputFile& output) {
  constexpr double most_without_sample = 1 << 30;
  constexpr double in_sample = 1 << 28;
  const double operations = 1.0 * nonzeros * options.operations;
  const bool may_sample = output.is_null() && options.check != "all" && options.check != "off" &&
                          emulator::wants_estimates() && std::getenv("MYTOY_PROFILE") == nullptr &&
                          std::getenv("MYTOY_ALL_BLOCKS") == nullptr;
  return may_sample && options.operations > 4 * few_operations && operations > most_without_sample
             ? in_sample / operations
             : 1;
}

void run_sample(const Steps& steps, Exercise& exercise, double share, RunResult& result) {
  emulator::sample_blocks(share);
  for (const Step step : all_steps) {
    Boundary& boundary = step == Step::kernels ? result.kernels : result.complete;
    exercise.fill(step, std::nullopt);
    finish_checked("before the clock started");
    counter().start();
    emulator::start_estimate();
    try {
      time_on_device(step == Step::kernels ? steps.launch : steps.complete);
    } catch (const GpuError&) {
      throw NeedsAllBlocks();
    }
    boundary.counts = counter().stop();
    if (const auto& estimate = emulator::finish_estimate())
      boundary.estimate = step_estimate_of(*estimate);
    exercise.fetch(step);
    const Index right = exercise.count_changes_if_right();
    if (!take_faults().empty() || right < share / 4 * result.matrix.nonzeros)
      throw NeedsAllBlocks();
    result.sample = {few_operations, right};
  }
}

#else

double share_of_blocks_to_run(const Options& /*options*/, Index /*nonzeros*/,
                              const OutputFile& /*output*/) {
  return 1;
}
void run_sample(const Steps& /*steps*/, Exercise& /*exercise*/, double /*share*/,
                RunResult& /*result*/) {}

#endif

}  // namespace toy::harness
