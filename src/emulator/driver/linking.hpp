// Links objects to the CPU back end's runtime, in place of NVIDIA's.
#pragma once

#include "system.hpp"

namespace emulator::driver {

// Runs the host's linker, and prints its messages. Each function of CUDA that the runtime lacks
// becomes one that says "needs a GPU" when it is called. `header_folders` tell which functions are
// CUDA's. Throws a ToolFailed.
void link_to_runtime(const Words& command, const std::string& runtime, const Words& header_folders);

}  // namespace emulator::driver
