// Runs a student's steps again and again: for times on a GPU, in different orders on the CPU.
#pragma once

#include <string>

#include "harness/judge.hpp"
#include "report/result.hpp"

namespace toy::harness {

// Fills in the boundaries and the cost of the first launch. Stops at the first wrong result, says
// in `circumstance` when that came, and keeps no time. `repeat` is 0 to let the count adapt.
void run_repetitions(const Steps& steps, Buffers& buffers, Judge& judge, int repeat,
                     RunResult& result);

}  // namespace toy::harness
