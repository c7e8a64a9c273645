// Threads run one after another here, so a profile must work out which of their acts a warp would
// do together. Those are the acts at one place in the code, within the same calls, and in the same
// round of every loop around it. A lane's `context` stands for those calls and rounds.
#pragma once

#include "kernel_counts.hpp"

namespace emulator {

// The last few values that a thread loaded or stored, which a compiler would keep in registers.
class HeldValues {
 public:
  // Each returns whether a register can stand in for memory. That is so for a load of a value that
  // is held, and for a store that only repeats its own last one, with no access to memory in
  // between.
  bool load(const char* address, int bytes, int depth) {
    const std::uint64_t value = name_for(address, bytes);
    for (int i = 0; i < most; ++i) {
      if (values_[i] != value) continue;
      add(value, depths_[i]);
      return true;
    }
    load_from_memory(address, bytes, depth);
    return false;
  }
  bool store(const char* address, int bytes, int depth, const CodePlace* place) {
    const bool repeats = last_store_ == place && load(address, bytes, depth);
    forget();  // any of them may have changed
    add(name_for(address, bytes), depth);
    last_store_ = place;
    return repeats;
  }

  void load_from_memory(const char* address, int bytes, int depth) {
    add(name_for(address, bytes), depth);
    last_store_ = nullptr;
  }
  void forget() { values_ = {}; }
  // What came in a branch or a loop may not have come at all.
  void forget_deeper_than(int depth) {
    for (int i = 0; i < most; ++i) values_[i] = depths_[i] > depth ? 0 : values_[i];
  }

 private:
  static constexpr int most = 8;

  static std::uint64_t name_for(const char* address, int bytes) {
    return 32 * number_of(address) + bytes;
  }
  void add(std::uint64_t value, int depth) {
    values_[next_ % most] = value;
    depths_[next_++ % most] = depth;
  }

  std::array<std::uint64_t, most> values_{};
  std::array<int, most> depths_{};
  unsigned next_ = 0;
  const CodePlace* last_store_ = nullptr;
};

struct Lane {
  struct Frame {
    std::uint64_t context;
    const void* caller;  // none for a loop
    std::uint8_t round;
  };

  std::uint64_t context = 1;
  std::uint8_t round = 0;  // of the innermost loop, counted up to 2
  int depth = 0;           // of loops and branches
  int next_event = 0;      // in its warp's trace, if it does what an earlier lane did
  int last_branch = -1;    // there too
  std::vector<Frame> frames;
  HeldValues global_values, shared_values;

  void enter(const void* code, const void* caller) {
    frames.push_back({context, caller, round});
    context = mixed(context + number_of(code));
  }
  void leave() {
    context = frames.back().context;
    round = frames.back().round;
    frames.pop_back();
  }
  void go_round() {
    context = mixed(context + 1);
    round += round < 2;
  }
  void forget_values() {
    global_values.forget();
    shared_values.forget();
  }
  void restart() {
    frames.clear();
    context = 1;
    round = 0;
    depth = 0;
    forget_values();
  }

  CallPath path_to(const void* code) const {
    CallPath path{code};
    std::size_t length = 1;
    for (auto frame = frames.rbegin(); frame != frames.rend() && length < path.size(); ++frame) {
      if (frame->caller != nullptr) path[length++] = frame->caller;
    }
    return path;
  }
};

}  // namespace emulator
