// What this GPU can do at best, measured now.
#pragma once

#include "report/device_facts.hpp"

namespace toy {

// Operations a second, on values that stay in registers. An fma is one operation. On the CPU
// back end this is an estimate.
double measure_operation_rate(const DeviceFacts& device, Type type, Op op);

// Bytes read plus bytes written, in a copy of `bytes` within device memory.
double measure_memory_gbs(const DeviceFacts& device, Index bytes);

// Between pinned host memory and the device. With both at once, the rate is that of each way.
struct TransferRates {
  double to_device_gbs = 0;
  double to_host_gbs = 0;
  double both_ways_gbs = 0;
};
TransferRates measure_transfers(Index bytes);

// What one more empty kernel adds to a long row of them.
double measure_launch_ms();

// An empty kernel, from its launch until the host knows that it is done: the shortest time there
// is.
double measure_latency_ms();

}  // namespace toy
