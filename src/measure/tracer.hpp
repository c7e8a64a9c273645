// Records kernels and copies through CUPTI's activity API, which needs no profiler permission.
// On the CPU back end it gives the estimated timeline.
#pragma once

#include <functional>
#include <vector>

#include "report/trace.hpp"

namespace toy {

// Throws GpuError, with the reason, if this build or this machine cannot trace.
void require_tracing();

// CUPTI slows later launches even after this has returned, so call it after all timing.
std::vector<Activity> trace(const std::function<void()>& work);

// The same in two halves, for a whole program on a GPU.
void start_tracing();
std::vector<Activity> finish_tracing();

}  // namespace toy
