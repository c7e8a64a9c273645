// The JSON that mytoy and the probe write. Scripts read these fields: add to them, change none.
#pragma once

#include <string>

#include "common/json.hpp"
#include "report/probe.hpp"
#include "report/result.hpp"

namespace toy {

// The fields that only a GPU has, for the writer here and for mylab's reader.
template <typename Facts, typename Visit>
void for_each_gpu_field(Facts& gpu, const Visit& visit) {
  visit("number", gpu.number);
  visit("architecture", gpu.architecture);
  visit("uuid", gpu.uuid);
  visit("multiprocessors", gpu.multiprocessors);
  visit("threads_per_multiprocessor", gpu.threads_per_multiprocessor);
  visit("blocks_per_multiprocessor", gpu.blocks_per_multiprocessor);
  visit("registers_per_multiprocessor", gpu.registers_per_multiprocessor);
  visit("copy_engines", gpu.copy_engines);
  visit("watchdog", gpu.watchdog);
  visit("clock_mhz", gpu.clock_mhz);
  visit("peak_memory_gbs", gpu.peak_memory_gbs);
  visit("l2_bytes", gpu.l2_bytes);
  visit("memory_bytes", gpu.memory_bytes);
  visit("free_memory_bytes", gpu.free_memory_bytes);
  visit("driver", gpu.driver);
  visit("runtime", gpu.runtime);
  visit("built_for", gpu.built_for);
}

Json to_json(const DeviceFacts& device);
Json to_json(const Probe& probe);
Json to_json(const RunResult& result);

std::string utc_now();

}  // namespace toy
