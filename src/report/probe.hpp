// What the probe finds out about a GPU, for mylab, which does not link CUDA.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "report/device_facts.hpp"

namespace toy {

struct Ceilings {
  Index buffer_bytes = 0;
  double memory_gbs = 0;
  double to_device_gbs = 0;
  double to_host_gbs = 0;
  double both_ways_gbs = 0;
  double launch_ms = 0;
  double latency_ms = 0;
  std::map<std::pair<Type, Op>, double> operations_per_s;  // of those that were asked for

  // The OPERATIONS at which the arithmetic takes as long as reading and writing the values.
  double ridge_operations(Type type, Op op) const {
    return operations_per_s.at({type, op}) / 1e9 / memory_gbs * 2 * bytes_per_value(type);
  }
};

struct Probe {
  DeviceFacts device;
  std::optional<Ceilings> ceilings;
};

}  // namespace toy
