// An observer that sees inside kernels. warps/grid.hpp says which thread is running.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/control.hpp"

namespace emulator {

struct Region;
using TaskId = std::uint64_t;

struct Access {
  enum Kind : std::uint8_t {
    read,
    volatile_read,
    copy_from,
    copy_to_host_from,
    write,  // these and the rest change memory
    volatile_write,
    copy_to,
    atomic_update,
    atomic_exchange,
  };
  const char* address;
  std::size_t bytes;
  const void* code;  // where its hook returns to
  Kind kind;
};

class Watcher {
 public:
  virtual ~Watcher() = default;

  // It is new, is about to be freed, or has another size.
  virtual void region_changed(const Region& /*region*/) {}

  virtual void task_queued(TaskId id, const std::vector<TaskId>& after,
                           const Operation& operation) = 0;
  virtual void task_starts(TaskId id) = 0;
  virtual void task_ends() = 0;
  // A task runs only when the host waits for it, so all that ran is now in the host's past.
  virtual void host_resumes(bool nothing_is_queued) = 0;

  virtual void grid_starts() {}
  virtual void grid_ends() {}
  virtual void block_enters(bool is_new) = 0;
  virtual void block_leaves(bool has_ended) = 0;
  virtual void block_synchronized() = 0;
  virtual void grid_synchronized() {}
  virtual void warp_synchronized(int warp, unsigned lanes) = 0;
  virtual void fenced(bool whole_device) = 0;

  // Before the access happens. A thread's own stack is left out.
  virtual void accessed(const Access& access) = 0;
  virtual void atomic_stored(const void* /*address*/) {}
};

// It must live until the program ends.
void add_watcher(Watcher& watcher);

}  // namespace emulator
