// Which instructions of a function read and write each register. nvcc writes most registers in only
// one instruction. Instructions are given by their places in the function.
#pragma once

#include <algorithm>
#include <set>

#include "emulator/ptx/program.hpp"

namespace emulator {

inline std::string_view opcode_of(const ptx::Instruction& instruction) {
  return std::string_view(instruction.name).substr(0, instruction.name.find('.'));
}

inline bool is_among(std::string_view opcode, std::initializer_list<std::string_view> opcodes) {
  return std::find(opcodes.begin(), opcodes.end(), opcode) != opcodes.end();
}

// A vector in braces has several items, and any other operand is its own only item.
inline std::vector<ptx::Operand> items_in(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::list ? operand.items : std::vector{operand};
}

inline bool names_register(const ptx::Operand& operand, std::size_t reg) {
  return (operand.kind == ptx::Operand::reg && operand.index == reg) ||
         std::any_of(operand.items.begin(), operand.items.end(),
                     [&](const ptx::Operand& item) { return names_register(item, reg); });
}

struct DataFlow {
  using Places = std::vector<std::size_t>;

  explicit DataFlow(const ptx::Function& function);

  bool are_in_one_block(std::size_t first, std::size_t last) const;
  // Those that can be reached from `start` along the edges. The search ends where `stops` says.
  template <typename Stops>
  static std::set<std::size_t> reached_from(Places start, const std::vector<Places>& edges,
                                            const Stops& stops) {
    std::set<std::size_t> reached;
    while (!start.empty()) {
      const std::size_t from = start.back();
      start.pop_back();
      for (const std::size_t at : edges[from]) {
        if (reached.insert(at).second && !stops(at)) start.push_back(at);
      }
    }
    return reached;
  }

  const std::vector<ptx::Instruction>& all;
  std::vector<Places> readers, writers;          // of each register, once for each operand
  std::vector<Places> successors, predecessors;  // of each instruction
  std::vector<bool> starts_block;                // a basic block
};

inline std::size_t count_in(const DataFlow::Places& sorted, std::size_t at) {
  const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), at);
  return end - first;
}

}  // namespace emulator
