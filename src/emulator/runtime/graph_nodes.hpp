// A node's handle is the number of its last task.
#pragma once

#include "device.hpp"

namespace emulator {

inline TaskId task_of(cudaGraphNode_t node) { return reinterpret_cast<std::uintptr_t>(node); }
// NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed
inline cudaGraphNode_t node_of(TaskId task) { return reinterpret_cast<cudaGraphNode_t>(task); }

}  // namespace emulator
