// Records kernels and copies through CUPTI's activity API, which needs no profiler permission.
#pragma once

#include <functional>
#include <vector>

#include "report/trace.hpp"

namespace toy {

// Throws GpuError, with the reason, if this build or this machine cannot trace.
void require_tracing();

// CUPTI slows later launches even after this has returned, so call it after all timing.
std::vector<Activity> trace(const std::function<void()>& work);

}  // namespace toy
