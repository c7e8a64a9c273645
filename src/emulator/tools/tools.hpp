// The checks. Each is a Tool in a folder of its own, and none knows another.
#pragma once

#include "emulator/execute/tool.hpp"
#include "emulator/report/fault_log.hpp"

namespace emulator {

// Two accesses to one value, one of them a write, that nothing orders.
Tool* new_race_check(FaultLog& faults);
// Indices just outside their arrays, and values that nothing has set.
Tool* new_memory_check(FaultLog& faults);
// Threads that wait at different barriers, or go around a barrier or a warp function.
Tool* new_barrier_check(FaultLog& faults);

}  // namespace emulator
