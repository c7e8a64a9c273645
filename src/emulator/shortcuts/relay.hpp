// The cores run their shares of a grid side by side, but some work must be done in the order of the
// blocks. A core hands such work in here. Whichever core then finds that the work is due does it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "emulator/execute/lanes.hpp"

namespace emulator {

// A share is known by the number of its first block.
class Relay {
 public:
  // It waits while much work is held, unless the share's own work is done.
  void hand_in(s64 share, std::function<void()> work);
  // The share has no more work.
  void close(s64 share, s64 next_share);
  // No work is done from now on, and no core waits.
  void abandon();

 private:
  struct Share {
    std::deque<std::function<void()>> work;
    s64 next = 0;  // until the share is closed
  };

  void do_due_work(std::unique_lock<std::mutex>& guard);

  std::mutex turn_;
  std::condition_variable has_moved_;
  std::map<s64, Share> shares_;
  s64 due_share_ = 0;
  int held_ = 0;  // pieces of work
  bool is_working_ = false;
  bool is_abandoned_ = false;
};

}  // namespace emulator
