// A thread that waits in a loop must give way to the thread that it waits for. If all threads wait
// so, the kernel has a deadlock. Both are decided by counts and not by time, so verdicts repeat.
#pragma once

#include <algorithm>
#include <utility>

#include "regions.hpp"

namespace emulator {

class SpinWatch {
 public:
  void turn_starts() { patience_ = full_patience; }

  // A store, or the start or end of a thread.
  void note_progress() {
    fruitless_polls_ = 0;
    lowest_ = ~Address{0};
    highest_ = 0;
  }

  // To look at a new address is progress too.
  void note_address(Address address) {
    if (address >= lowest_ && address <= highest_) return;
    lowest_ = std::min(lowest_, address);
    highest_ = std::max(highest_, address);
    fruitless_polls_ = 0;
  }

  // Some lanes have done what a waiting loop does: a volatile load, an atomic, a fence or a sleep.
  void note_poll(Lanes lanes) {
    fruitless_polls_ += std::max(count_of(lanes), 8);
    patience_ -= full_patience / (is_spinning() ? 4 : 1024);
  }

  // A whole block may wait in a loop with a barrier, in which no warp has reason to give way.
  void note_wait() { has_waited_ = true; }
  bool take_wait() { return std::exchange(has_waited_, false); }

  // Asked at each branch backwards.
  bool must_give_way() { return --patience_ <= 0; }
  bool is_spinning() const { return fruitless_polls_ > 256; }
  bool sees_deadlock() const { return fruitless_polls_ > 1 << 24; }

 private:
  static constexpr s64 full_patience = 1 << 18;  // rounds of a loop

  s64 patience_ = full_patience;
  s64 fruitless_polls_ = 0;
  bool has_waited_ = false;
  Address lowest_ = ~Address{0};
  Address highest_ = 0;
};

}  // namespace emulator
