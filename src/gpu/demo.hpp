// What the short labs' programs in labs/ share: the device, the clock and a table of checked rows.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "measure/clock.hpp"

namespace toy {

struct Measurement {
  std::vector<double> samples_ms;  // none on the CPU back end

  double median_ms() const;
};

class Demo {
 public:
  // Runs `body`, and returns the exit status: 1 if any row was wrong. The program's arguments are
  // [DEVICE] [--samples]; the option prints every sample under its row.
  static int run(int argc, char** argv, const std::function<void(Demo&)>& body);

  const DeviceFacts& device() const { return device_; }
  double context_ms() const { return context_ms_; }

  // How many floats make an array several times L2, as a power of two. Few on the CPU back end.
  Index large_count() const;

  enum class Cache { flushed, warm };
  // A warm-up, then 21 repetitions. `work` must give the same results each time.
  Measurement measure(const std::function<void()>& work, Cache cache = Cache::flushed) const;

  enum class Counts {
    warps,    // global requests and their sectors, steps and active lanes
    memory,   // global loads, and the sectors or wavefronts of a request
    atomics,  // how many, and the most on one address, in global and in shared memory
  };
  // Starts a table. `rate` names its last column, such as "GB/s". Without a GPU it has `counts`.
  void heading(const std::string& title, const std::string& rate, Counts counts = Counts::warps);
  // `amount` is what the rate counts in one repetition, such as bytes. `max_error` is the largest
  // difference from the CPU's results: anything but 0 fails the row, which then shows no time.
  // Without a GPU a row shows a profile's counts instead.
  void row(const std::string& label, const Measurement& measurement, double amount,
           double max_error);

 private:
  Demo(DeviceFacts device, double context_ms, bool show_samples);

  DeviceFacts device_;
  double context_ms_;
  bool show_samples_;
  CacheFlusher cache_;
  Counts counts_ = Counts::warps;
  bool failed_ = false;
};

// Values from 1 to 2 that use the whole mantissa.
std::vector<float> random_floats(Index count, int seed);
// For floats and ints.
template <typename Value = float>
DeviceArray<Value> to_device(const std::vector<Value>& values);

// The largest difference between results[i] and expected(i), over `count` results on the device; a
// NaN is infinitely wrong. The results are then spoilt, so that the next kernel must write its own.
double max_error(float* results, Index count, const std::function<float(Index)>& expected);
double max_error(int* results, Index count, const std::function<int(Index)>& expected);

}  // namespace toy
