// Runs a student's steps again and again: for times on a GPU, with other values on the CPU.
#pragma once

#include "harness/exercise.hpp"
#include "measure/clock.hpp"
#include "report/result.hpp"

namespace toy::harness {

// Fills in the boundaries, the verdict and the costs of the first launch and of checking. Stops at
// the first wrong result, says in `circumstance` when that came, and keeps no time.
void run_repetitions(const Steps& steps, Exercise& exercise, const CacheFlusher& cache,
                     const Options& options, RunResult& result);

}  // namespace toy::harness
