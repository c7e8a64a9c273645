// The memory that a student's steps work on, and what the harness does to it between repetitions.
#pragma once

#include <string>
#include <vector>

#include "gpu/clock.hpp"
#include "gpu/job.hpp"
#include "matrix/matrix.hpp"

namespace toy::harness {

enum class Step { launch, complete };

// Uninitialised, because zeroing a gigabyte on one thread is slow.
using Bytes = Eigen::Array<char, Eigen::Dynamic, 1>;

class Buffers {
 public:
  Buffers(const Matrix& matrix, Type type, const DeviceFacts& device);

  AnyJob job(int operations) const;

  // Puts the values, rotated left by `offset`, where `step` starts from, fills the buffers that it
  // must write, and flushes the L2 cache.
  void reset(Step step, Index offset);

  // After the step: its results, with the rotation undone.
  void fetch(Step step, Index offset, Bytes& results);

  // Says which guard values have changed; empty if none has.
  std::string damaged_guards() const;

  Eigen::ArrayXd as_doubles(const Bytes& values) const;
  // What reset() fills with, read as a value.
  double filler() const;

 private:
  const Matrix& matrix_;
  Type type_;
  Index bytes_;
  Bytes values_;
  DeviceArray<char> device_;
  PinnedArray<char> input_;
  PinnedArray<char> output_;
  CacheFlusher cache_;
};

}  // namespace toy::harness
