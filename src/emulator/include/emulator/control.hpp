// What a program can ask of the emulator beyond CUDA: to be told what it does, and to set it up.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "emulator/copy_api.hpp"
#include "emulator/launch_api.hpp"

namespace emulator {

// A kernel, a copy or a callback, as it was given to a stream.
struct Operation {
  const char* name = "";  // the kernel's, or a word such as "copy"
  const void* call_site = nullptr;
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
  // In a call whose purpose is to wait, and in a copy that is not called Async.
  virtual void host_waits() {}
};

// The observer must live until the program ends.
void add_observer(Observer& observer);

// Orders in which queued work may run. CUDA's stream rules allow every one of them. They matter
// where accesses are not checked, because a race then shows only in wrong results.
enum class Order { oldest_first, newest_first, shuffled };
void set_order(Order order);

// Blocks and threads start in the order of their numbers, which CUDA does not promise. With this,
// the first two blocks of a grid change places, and so do the first two warps of each block. More
// would stop code that waits for the block before it, which works on a GPU.
void set_swapped_starts(bool are_swapped);

// Not under AddressSanitizer, whose hooks exclude ours.
bool checks_accesses();
void stop_checking();

// A program that was built for a profile counts all of its work, unless it says otherwise.
void set_profiled(bool is_profiled);

// By default the device has as much memory as the machine.
void set_memory_bytes(std::size_t bytes);

// Only these bytes of their allocation may be used, and faults call them `name`.
void narrow_allocation(const void* start, std::size_t bytes, const std::string& name);

// Faults go to standard error, unless they are held for take_faults(). One in host code that ends
// the program is always printed.
void hold_faults();
// The text of those since the last call; empty if there was none.
std::string take_faults();

// A kernel that has used printf prints nothing from now on.
void mute_kernels_that_printed();
bool nvcc_accepted_source();

}  // namespace emulator
