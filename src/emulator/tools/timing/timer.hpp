// The tool that estimates times. It follows the warps only while somebody wants an estimate.
#pragma once

#include <optional>

#include "emulator/hardware/estimate.hpp"

namespace emulator {

class Tool;

// There is one in a process, as there is one device.
Tool& the_timer();

// The card that MYTOY_CARD gives as a name, a file or a row, or else an H100.
const Card& estimated_card();

// False if MYTOY_NO_ESTIMATE is set, as the grader sets it. start_estimate() then does nothing.
bool wants_estimates();
// All work from now on is estimated, which makes it slower to run.
void start_estimate();
// Of the work that has run from the last start until the first call after it.
const std::optional<RunEstimate>& finish_estimate();

// The program has recorded an event that has a time. All its work from now on is estimated.
void estimate_for_events();
// For the running task, in microseconds since the program's start.
double estimated_time_of_task();
// Whether an estimated kernel has touched managed memory, whose page faults the model leaves out.
bool has_estimated_managed_memory();

}  // namespace emulator
