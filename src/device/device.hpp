#pragma once

#include <cuda_runtime.h>

#include "report/device_facts.hpp"

namespace toy {

#ifdef MYTOY_EMULATOR
constexpr bool emulated = true;
#else
constexpr bool emulated = false;
#endif

// Selects the device and creates its context. Throws GpuError, with what to do.
DeviceFacts open_device(int number);

// Throws GpuError, with what is needed and what is free.
void require_device_memory(Index bytes);

}  // namespace toy
