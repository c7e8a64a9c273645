// Marsaglia's generator xorwow ("Xorshift RNGs", 2003), in the order in which cuRAND's host
// functions use it by default. So a seed gives the same numbers as on a GPU.
#pragma once

#include <vector>

#include "emulator/execute/lanes.hpp"

namespace emulator {

struct Xorwow {
  std::array<u32, 5> words;
  u32 counter;

  u32 next();
};

// 4,096 streams take turns. They start 2^67 numbers apart.
class XorwowStreams {
 public:
  // Each stream has already made its share of `turns` numbers.
  XorwowStreams(u64 seed, u64 turns);
  Xorwow& take_turn() { return streams_[turn_++ % streams_.size()]; }

 private:
  std::vector<Xorwow> streams_;
  u64 turn_;
};

}  // namespace emulator
