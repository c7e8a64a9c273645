#pragma once

#include <chrono>

namespace toy {

class Stopwatch {
 public:
  double elapsed_ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <typename Work>
double time_ms(const Work& work) {
  const Stopwatch watch;
  work();
  return watch.elapsed_ms();
}

}  // namespace toy
