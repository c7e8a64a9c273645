// Counts the launches and copies that a student's code asks for. Both back ends report here, so
// the counts are the same on any machine. Like the steps that it watches, it is for one thread.
#pragma once

#include <cuda_runtime.h>

#include <map>
#include <optional>

#include "report/counts.hpp"

namespace toy {

struct LaunchSize {
  LaunchSize() = default;
  LaunchSize(dim3 grid, dim3 block)
      : blocks(Index{grid.x} * grid.y * grid.z), block_size(Index{block.x} * block.y * block.z) {}

  Index blocks = 0;
  Index block_size = 0;
};

// Work that went to a stream: a kernel, or a copy in one direction.
struct StreamWork {
  cudaStream_t stream = nullptr;
  LaunchSize launch = {};
  Index bytes_in = 0;
  Index bytes_out = 0;
};

class Counter {
 public:
  // Only what comes between these two is counted. Timed repetitions stay outside.
  void start();
  Counts stop();
  bool is_counting() const { return counting_; }

  // Captured work is noted each time that its graph is launched.
  void note(const StreamWork& work);
  void note_graph_launch();
  void note_wait();

  // A rejected launch is noted at any time, so that the error can describe it.
  void note_rejected(const LaunchSize& launch);
  bool has_rejected_launch() const { return rejected_.has_value(); }
  std::optional<LaunchSize> take_rejected_launch();

 private:
  bool counting_ = false;
  bool has_waited_ = false;
  Counts counts_;
  std::map<cudaStream_t, Counts> by_stream_;
  std::optional<LaunchSize> rejected_;
};

// Made on first use and never destroyed, so that code at file scope can launch and copy.
Counter& counter();

}  // namespace toy
