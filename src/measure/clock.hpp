// Every time in this project is taken the same way: by the host's clock, from an idle device to an
// idle device. A pair of CUDA events would miss work on other streams. The price is the few
// microseconds that one launch and one wait take, and they are in every ceiling too.
#pragma once

#include <functional>

#include "device/handles.hpp"
#include "report/device_facts.hpp"

namespace toy {

struct Lap {
  double total_ms = 0;
  double issue_ms = 0;  // until `work` returned
};

// `step` names the work in an error, as in "in launch()".
Lap time_on_device(const std::function<void()>& work, const char* step = "while measuring");

// The median of `repetitions` laps, after a warm-up. `before` runs outside the clock.
double median_ms(
    int repetitions, const std::function<void()>& work,
    const std::function<void()>& before = [] {});

// Pushes the data out of the L2 cache by writing twice its size elsewhere.
class CacheFlusher {
 public:
  explicit CacheFlusher(const DeviceFacts& device) : bytes_(bytes_for(device)), buffer_(bytes_) {}
  static Index bytes_for(const DeviceFacts& device) { return 2 * device.l2_bytes + 1; }
  void flush() const { CUDA_CHECK(cudaMemset(buffer_, 0, bytes_)); }

 private:
  Index bytes_;
  DeviceArray<char> buffer_;
};

}  // namespace toy
