// The flags and locks for which the threads of the running kernel have waited.
#pragma once

#include <map>
#include <set>

#include "sites.hpp"

namespace emulator {

class Waits {
 public:
  void kernel_ends();
  void block_enters(std::int64_t block) { block_ = block; }
  void block_ends();

  // The place is none if the thread does other work in the loop.
  void waits_for(int thread, Address word, const CodePlace* place);
  bool has_any() const { return !waits_.empty() || !takers_.empty(); }
  bool has_waited_for(int thread, Address word) const {
    return !waits_.empty() && waits_.count({block_, thread, word}) > 0;
  }
  // The place of one of the thread's waits, or of another thread's in its block, or none.
  const CodePlace* place_of_a_wait(int thread) const;

  // A thread may try to take a lock with a volatile store, straight after its wait, and release it
  // later. Whenever two threads do so, they could have done it at once. This is told of each
  // volatile store, and returns the stamp of the other thread's store, or 0. `owner` tells the
  // blocks' shared memories apart.
  Stamp stores(Stamp store, Address word, std::int64_t owner, u64 old_value, u64 value);
  // With any other volatile or atomic access.
  void goes_on(int thread) { just_awaited_.erase({block_, thread}); }

  // The first thread that takes a lock finds nothing to race with. So its accesses before its fence
  // are remembered, and their sites are marked when another thread takes the lock.
  void takes_lock(int thread, Address word, bool is_shared, const CodePlace* place);
  void fences(int thread, Scope scope);
  bool has_unfenced_holders() const { return !holders_.empty(); }
  void accesses(int thread, Site& site);

 private:
  using Thread = std::pair<std::int64_t, int>;  // with its block
  struct Taker {
    Thread thread;
    Stamp store;
    u64 free_value;
    bool has_released;
  };
  struct Lock {
    Thread holder = {};
    const CodePlace* place = nullptr;
    bool has_block_fence = false;
    std::set<Site*> before_any_fence = {}, before_device_fence = {};
  };

  std::int64_t block_ = 0;
  std::map<std::tuple<std::int64_t, int, Address>, const CodePlace*> waits_;
  std::map<std::pair<Address, std::int64_t>, Lock> locks_;  // with its block, in shared memory
  std::map<Thread, Address> just_awaited_;
  std::map<std::pair<Address, std::int64_t>, Taker> takers_;
  std::map<Thread, Lock*> holders_;  // that have yet to pass a fence
};

}  // namespace emulator
