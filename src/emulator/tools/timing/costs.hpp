// What each PTX instruction costs, once the assembler has turned it into a card's own instructions.
#pragma once

#include <vector>

#include "emulator/execute/module.hpp"
#include "emulator/hardware/card.hpp"

namespace emulator {

struct Cost {
  double slots = 0;     // cycles of one of an SM's four schedulers
  double doubles = 0;   // the units for doubles
  double specials = 0;  // the special function units, which take 8 cycles
  double cycles = 0;    // until the result can be used
};

// What the model needs to know of an Op.
struct Step {
  enum Kind : std::uint8_t {
    plain,
    poll,    // an access in a loop that only waits for another thread
    access,  // to global, shared or constant memory
    local_access,
    may_be_slow,  // a division or a root, which has a slow path for 0, infinity and the like
    shuffle,      // or another exchange between lanes, which goes through shared memory's wires
    turn,         // a branch, a call or a barrier. The assembler moves no instruction past it
  };

  // Its part in a cp.async. The warp goes on while the copy is under way, until it waits for it.
  enum class Copy : std::uint8_t { none, arrives, commits, waits, waits_for_all };

  Cost cost;
  Kind kind = plain;
  Copy copy = Copy::none;
  std::uint8_t rounds = 1;        // of a loop, for each time that its branch backwards is taken
  bool is_uniform = false;        // the assembler can tell that all lanes have one address
  bool is_read_only = false;      // a load that may pass a store
  bool is_real = false;           // an atomic on a float or a double
  bool is_retried = false;        // an atomicCAS in a loop
  bool adds_one = false;          // an atomic that only counts
  std::uint8_t merged_bytes = 0;  // of the one load that it and its neighbours may become
  std::uint8_t flops = 0;         // of each lane
  bool is_double = false;
  bool is_tensor = false;
  float spill_weight = 0;  // its share of the kernel's spills is this over the sum of all
};

// One for each Op of the function.
std::vector<Step> steps_of(const Code& code, const Card& card);

// What a division or a root costs in addition, if some lane's operand is not an ordinary number.
Cost slow_path_of(const Step& step, const Card& card);

}  // namespace emulator
