// One load or atomic, and the code that its value steers.
#pragma once

#include "spread.hpp"

namespace emulator {

bool name_has(const ptx::Instruction& instruction, const char* part);
bool is_atomic(const ptx::Instruction& instruction);
// Other than the thread's own local memory.
bool writes_memory(const ptx::Instruction& instruction);

struct Reading {
  using Reach = std::set<std::size_t>;
  enum Loop : std::uint8_t { none, works_meanwhile, only_waits };

  Reading(const DataFlow& flow, std::size_t at);

  bool has_same_address(std::size_t other) const;
  // The instructions that a thread reaches only if a test of the value goes one way.
  Reach guarded() const;
  // The stores to the same word that follow such a test straight away.
  DataFlow::Places stores_after_tests() const;
  // Whether a test of the value decides if the same word is read again.
  Loop loop() const;
  // A barrier ends the loop for a shared variable.
  bool is_repeated() const;

  const DataFlow& flow;
  Expressions expressions;
  std::size_t at;
  const ptx::Instruction& own;
  const ptx::Operand& address;
  Spread spread;

 private:
  bool ends_loop(std::size_t other) const;
  // What a thread can reach from `start` on, before it comes back to this access.
  template <typename Stops>
  Reach reach_from(std::size_t start, const Stops& stops) const;
};

}  // namespace emulator
