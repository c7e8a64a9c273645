// What the GPU did and when, in the Trace Event format that Perfetto opens.
#pragma once

#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/json.hpp"
#include "emulator/hardware/estimate.hpp"

namespace toy {

struct Activity {
  std::string kind;  // kernel, copy in, copy out, or copy
  std::string name;
  Index stream = 0;
  double start_us = 0;
  double duration_us = 0;
  Index blocks = 0;
  Index block_size = 0;
  Index bytes = 0;
};

struct Overlap {
  double span_us = 0;    // from the first start to the last end
  double busy_us = 0;    // with something running
  double summed_us = 0;  // of all durations: what they would take one after another
  double copy_beside_kernel_us = 0;
  int most_kernels_at_once = 0;

  double at_a_time() const { return busy_us > 0 ? summed_us / busy_us : 1; }
};

std::vector<Activity> activities_of(const emulator::RunEstimate& estimate);
Overlap overlap_of(const std::vector<Activity>& activities);

// Times start at 0, and streams are numbered in the order of their first use.
Json trace_json(std::vector<Activity> activities, const std::string& device, bool is_estimate);

}  // namespace toy
