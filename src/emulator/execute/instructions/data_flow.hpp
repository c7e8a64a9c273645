// Which instructions of a function read and write each register. nvcc writes most registers in only
// one instruction. Instructions are given by their places in the function.
#pragma once

#include <algorithm>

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

  explicit DataFlow(const ptx::Function& function)
      : all(function.instructions),
        readers(function.registers.size()),
        writers(function.registers.size()),
        starts_block(all.size() + 1) {
    for (const ptx::Label& label : function.labels)
      starts_block[std::min(label.instruction, all.size())] = true;
    for (std::size_t at = 0; at < all.size(); ++at) {
      const std::string_view opcode = opcode_of(all[at]);
      if (is_among(opcode, {"bra", "brx", "call", "ret", "exit"})) starts_block[at + 1] = true;
      if (all[at].guard) note(*all[at].guard, at, readers);
      for (const ptx::Operand& operand : all[at].operands) {
        const bool is_result = &operand == all[at].operands.data() &&
                               operand.kind != ptx::Operand::address && opcode != "brx";
        note(operand, at, is_result ? writers : readers);
      }
    }
  }

  bool are_in_one_block(std::size_t first, std::size_t last) const {
    while (first < last && !starts_block[first + 1]) ++first;
    return first == last;
  }

  const std::vector<ptx::Instruction>& all;
  std::vector<Places> readers, writers;  // in order, and once for each operand
  std::vector<bool> starts_block;        // of each instruction: a basic block

 private:
  static void note(const ptx::Operand& operand, std::size_t at, std::vector<Places>& places) {
    if (operand.kind == ptx::Operand::reg) places[operand.index].push_back(at);
    for (const ptx::Operand& item : operand.items) note(item, at, places);
  }
};

}  // namespace emulator
