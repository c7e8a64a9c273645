// What a program can ask of the emulator beyond CUDA: to be told what it does, and to set it up.
#pragma once

#include <cstddef>
#include <optional>

#include "emulator/launch.hpp"

namespace emulator {

// A kernel or a copy, as it was given to a stream.
struct Operation {
  cudaStream_t stream = nullptr;
  std::optional<Configuration> launch = {};
  std::size_t bytes_copied = 0;
  cudaMemcpyKind direction = cudaMemcpyDefault;  // of a copy, as its pointers show it
};

class Observer {
 public:
  virtual ~Observer() = default;

  // A captured operation is told each time that its graph is launched, with its own stream.
  virtual void queued(const Operation& /*operation*/) {}
  virtual void launch_rejected(const Configuration& /*launch*/) {}
  virtual void graph_launched() {}
  virtual void host_waits() {}
};

// The observer must live until the program ends.
void add_observer(Observer& observer);

// Orders in which queued work may run. CUDA's stream rules allow every one of them. All but
// `at_once` put work off until something waits for it.
enum class Order { oldest_first, newest_first, shuffled, at_once };
void set_order(Order order);

// By default the device has as much memory as the machine.
void set_memory_bytes(std::size_t bytes);

}  // namespace emulator
