// The asynchronous copies to one block's shared memory that their threads have yet to wait for. The
// executor makes such a copy at once, but a GPU does not.
#pragma once

#include <deque>
#include <map>

#include "emulator/report/words.hpp"

namespace emulator {

class PendingCopies {
 public:
  bool empty() const { return targets_.empty(); }

  void starts(const Worker& worker, const WarpAccess& access);
  void commits(int thread) { ++threads_[thread].groups; }
  // For all but the newest of the thread's groups.
  void waits(int thread, s64 groups_left);
  // Reports a read of bytes that may not have arrived.
  void check(const Worker& worker, const WarpAccess& access, FaultLog& faults) const;

 private:
  struct Started {
    Address end;
    s64 group;
  };
  struct Thread {
    s64 groups = 0;  // that it has committed
    std::deque<Started> copies;
  };
  struct Target {
    Address first;
    ThreadAt copier;
  };

  std::map<int, Thread> threads_;
  std::map<Address, Target> targets_;  // by their ends
};

}  // namespace emulator
