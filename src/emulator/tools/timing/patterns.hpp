// What the assembler can see in a function's PTX, and makes use of. Instructions are given by their
// places in the function.
#pragma once

#include "emulator/execute/instructions/data_flow.hpp"

namespace emulator {

class Patterns {
 public:
  explicit Patterns(const ptx::Function& function);

  bool is_in_loop(std::size_t at) const { return loops_[at].last > 0; }
  // The operand has the same value in all lanes, whatever the data.
  bool is_uniform(const ptx::Operand& operand) const;
  // The reciprocal of this division's divisor is at hand, from before the loop or from another
  // division.
  bool has_reciprocal(std::size_t at) const;
  // An integer instruction that becomes a part of the instruction which uses its result, as a
  // product becomes a part of a sum.
  bool is_absorbed(std::size_t at) const { return absorbed_[at]; }
  // A branch over so few instructions that these get a predicate instead.
  bool is_short_branch(std::size_t at) const;
  // The assembler unrolls a short counted loop further than nvcc has. For an instruction that
  // counts, tests or branches in such a loop, this gives the rounds that need it only once.
  int rounds_unrolled(std::size_t at) const { return rounds_[at]; }
  // Loads of neighbouring words of shared memory become one load of 8 or 16 bytes. This gives that
  // size, or 0.
  int merged_bytes(std::size_t at, int bytes) const;

 private:
  struct Loop {
    std::size_t first = 0, last = 0;
  };

  void find_loops();
  void find_varying();
  bool can_be_absorbed(std::size_t at) const;
  std::optional<DataFlow::Places> counting_in(const Loop& loop) const;
  void unroll(const Loop& loop);
  std::size_t target_of(std::size_t branch) const;

  const ptx::Function& function_;
  DataFlow flow_;
  std::vector<Loop> loops_;    // the innermost around each instruction
  std::vector<bool> varying_;  // for each register
  std::vector<bool> absorbed_;
  std::vector<int> rounds_;
};

}  // namespace emulator
