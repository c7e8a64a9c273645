#include "measure/clock.hpp"

#include <vector>

#include "common/statistics.hpp"
#include "common/stopwatch.hpp"
#include "device/errors.hpp"

namespace toy {

Lap time_on_device(const std::function<void()>& work, const char* step) {
  finish_checked("before the clock started");
  Lap lap;
  const Stopwatch watch;
  work();
  lap.issue_ms = watch.elapsed_ms();
  finish_checked(step);
  lap.total_ms = watch.elapsed_ms();
  return lap;
}

double median_ms(int repetitions, const std::function<void()>& work,
                 const std::function<void()>& before) {
  std::vector<double> samples_ms;
  for (int i = -1; i < repetitions; ++i) {
    before();
    const Lap lap = time_on_device(work);
    if (i >= 0) samples_ms.push_back(lap.total_ms);
  }
  return median(samples_ms);
}

}  // namespace toy
