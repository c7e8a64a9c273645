// CUDA's errors, with what a student should do about each.
#pragma once

#include <cuda_runtime.h>

#include <string>

namespace toy {

std::string explain(cudaError_t error);

// Waits for all of the device's work. Throws GpuError if that, or any call or launch since the
// last check, has failed. `step` says where, as in "in launch()".
void finish_checked(const char* step);

// "13.0" for 13000.
std::string version_text(int version);

// The CPU back end also names faults. A GPU names none.
// Keeps faults for take_faults(), instead of printing them. With `look` false, none is looked for.
void collect_faults(bool look);
bool looks_for_faults();
// Those since the last call, without a final newline; empty if there was none.
std::string take_faults();

}  // namespace toy
