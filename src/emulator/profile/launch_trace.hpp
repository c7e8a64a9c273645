// Follows the threads of the launch that is running, and counts what their warps do.
#pragma once

#include <utility>

#include "warp_trace.hpp"

namespace emulator {

class LaunchTrace {
 public:
  struct Elements {
    std::size_t bytes, alignment;
  };
  void note_elements(const volatile void* array, Elements elements);

  void start(KernelCounts& counts);
  // Returns its steps.
  Count end();
  Crowds take_crowds() { return std::exchange(crowds_, {}); }

  // As a Watcher is told.
  void block_enters(bool is_new);
  void block_ended();
  void block_synchronized();
  void warp_synchronized(int warp);
  void accessed(const Access& access);

  // Of the running thread.
  Lane& lane() { return warp().lanes[lane_number()]; }
  void step(const void* code) { join(Act::step, code); }
  void branch(const void* code, bool is_taken) {
    branch_event(code).taken |= static_cast<unsigned>(is_taken) << lane_number();
  }
  void go_round(const void* code, bool goes_on) {
    branch(code, goes_on);
    if (goes_on && (warp().meeting != 0 || warp().size() > most_events_)) meet(code);
    lane().go_round();
  }
  void choose(const void* code, int label);

 private:
  using AtomicCounts = std::unordered_map<const char*, Count>;
  struct BlockTrace {
    std::vector<WarpTrace> warps;
    AtomicCounts shared_atomics;
  };

  static unsigned lane_number() { return static_cast<unsigned>(running.thread->number) % 32; }
  WarpTrace& warp() { return warps_[static_cast<unsigned>(running.thread->number) / 32]; }

  __attribute__((always_inline)) WarpEvent& join(Act act, const void* code) {
    return warp().join(lane_number(), lane().context + number_of(code), [=](WarpEvent& event) {
      event.place = &counts_->place(lane().path_to(code), act, 0);
    });
  }
  WarpEvent& branch_event(const void* code) {
    WarpEvent& event = join(Act::branch, code);
    lane().last_branch = lane().next_event - 1;
    return event;
  }

  int piece_bytes(const Access& access, const Region& region) const;
  void describe_access(WarpEvent& event, const Access& access);
  void note_atomic(const WarpEvent& event, const char* address);
  void meet(const void* code);
  void count_warps();

  KernelCounts* counts_ = nullptr;
  std::deque<BlockTrace> blocks_;  // by slot
  WarpTrace* warps_ = nullptr;     // of the running block
  int warp_count_ = 0;
  std::size_t most_events_ = 0;
  AtomicCounts global_atomics_;
  Crowds crowds_;
  std::map<const Region*, Elements> variables_, arrays_;  // those that hold structs
};

}  // namespace emulator
