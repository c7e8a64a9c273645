#pragma once

#include <string>

#include "common/stopwatch.hpp"

namespace toy {

// A line on standard error that counts up, and vanishes at the end. It shows only on a terminal,
// and only once the work has taken half a second.
class Progress {
 public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // A total of 0 means that it is not known, and `done` is shown as bytes.
  void show(double done, double total);

 private:
  std::string label_;
  bool terminal_;
  bool shown_ = false;
  Stopwatch watch_;
  double next_ms_ = 500;
};

}  // namespace toy
