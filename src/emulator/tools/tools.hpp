// The checks. Each is a Tool in a folder of its own, and none knows another.
#pragma once

#include "emulator/execute/tool.hpp"
#include "emulator/report/fault_log.hpp"

namespace emulator {

// Two accesses to one value, one of them a write, that nothing orders.
Tool* new_race_check(FaultLog& faults);
// Indices just outside their arrays, and values that nothing has set.
Tool* new_memory_check(FaultLog& faults, Regions& regions);
// Local variables that are read before they are set. It needs PTX that is not optimised. It stops
// the kernel when `steps` is used up, at one step for each Op.
Tool* new_local_check(FaultLog& faults, s64& steps);
// A clock on the host that is stopped while the kernel has yet to run.
Tool* new_clock_check(FaultLog& faults);
// Threads that wait at different barriers, or go around a barrier or a warp function.
Tool* new_barrier_check(FaultLog& faults);

// `choice` names a block and a thread, as in "3,17" or "(1,2),(0,5)".
Tool* new_follower(const std::string& choice);

}  // namespace emulator
