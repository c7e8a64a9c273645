// What the short labs' programs in labs/ share: the device, the clock and a table of checked rows.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "common/text.hpp"
#include "device/device.hpp"
#include "measure/clock.hpp"

namespace toy {

// How many floats make a large array. On a GPU that is several times L2. The CPU back end gets
// fewer, so that a lab takes seconds.
constexpr Index large_count = emulated ? 1 << 22 : 1 << 26;

struct Measurement {
  std::vector<double> samples_ms;  // on the CPU back end, one estimate
};

class Demo {
 public:
  // Runs `body`, and returns the exit status: 1 if any row was wrong. The program's arguments are
  // [DEVICE] [--samples]; the option prints every sample under its row.
  static int run(int argc, char** argv, const std::function<void(Demo&)>& body);

  // `work` must use the default stream.
  static Measurement measure_once(const std::function<void()>& work);
  enum class Cache { flushed, warm };
  // On a GPU: a warm-up, then 21 repetitions. `work` must give the same results each time.
  Measurement measure(const std::function<void()>& work, Cache cache = Cache::flushed) const;

  enum class Counts {
    none,
    sectors,  // global requests and their sectors
    lanes,    // instructions, their active lanes, and sectors
    tiles,    // global loads, and the sectors or wavefronts of a request
    atomics,  // how many, and the most on one address, in global and in shared memory
  };
  // Starts a table. `rate` names a column, such as "GB/s". Without a GPU it also has `counts`.
  void heading(const std::string& title, const std::string& rate, Counts counts);
  // `amount` is what the rate counts in one repetition, such as bytes. `max_error` is the largest
  // difference from the CPU's results: anything but 0 fails the row, which then shows no time.
  void row(const std::string& label, const Measurement& measurement, double amount,
           double max_error);
  // For a run that is made only for its results. It gets a row only if those are wrong.
  void check(const std::string& label, double max_error);

 private:
  Demo(const DeviceFacts& device, bool show_samples);

  bool show_samples_;
  CacheFlusher cache_;
  std::string heading_;  // waits for the first row, so that no note of the run comes between them
  Counts counts_ = Counts::none;
  bool failed_ = false;
};

// Values from 1 to 2 that use the whole mantissa.
std::vector<float> random_floats(Index count, int seed);
// For floats and ints.
template <typename Value = float>
DeviceArray<Value> to_device(const std::vector<Value>& values);

// The difference results[i] - expected(i) that is furthest from 0, over `count` results on the
// device. It is NaN if any result is. The results are then spoilt, so that the next kernel must
// write its own.
double max_error(float* results, Index count, const std::function<float(Index)>& expected);
double max_error(int* results, Index count, const std::function<int(Index)>& expected);

}  // namespace toy
