// Where the value of one load or atomic goes, within its function.
#pragma once

#include "../code.hpp"
#include "expressions.hpp"

namespace emulator {

// None unless the instruction accesses memory.
const ptx::Operand* address_in(const ptx::Instruction& instruction);
Update update_of(const ptx::Instruction& instruction);

struct Spread {
  Spread(const DataFlow& flow, std::size_t origin);

  std::set<std::size_t> registers;  // that depend on the value
  DataFlow::Places tests;           // instructions whose guard depends on it
  DataFlow::Places stores;          // that store something which depends on it
  DataFlow::Places swaps;           // each atomicCAS that gets something which depends on it
  bool is_data = false;             // it is used for more than tests and swaps
  bool may_steer = false;           // it may decide what a thread does next
  bool is_returned = false;         // by its function, as it was read or after a comparison
  bool is_ranked = false;           // compared by < or the like
  bool is_matched = false;          // compared by == or !=
  // The same two, where the value or some of its bits are compared with an integer constant.
  bool is_ranked_with_constant = false;
  bool is_matched_with_constant = false;

 private:
  void follow(std::size_t reg, bool is_intact, std::size_t at);
  void follow_store(std::size_t at, bool is_intact);
  void add(const ptx::Operand& result, bool is_intact);

  const DataFlow& flow_;
  std::vector<std::pair<std::size_t, bool>> found_;  // each register, and whether it is intact
};

}  // namespace emulator
