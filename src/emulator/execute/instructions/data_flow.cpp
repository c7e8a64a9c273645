#include "data_flow.hpp"

namespace emulator {
namespace {

void note_registers(const ptx::Operand& operand, std::size_t at,
                    std::vector<DataFlow::Places>& places) {
  if (operand.kind == ptx::Operand::reg) places[operand.index].push_back(at);
  for (const ptx::Operand& item : operand.items) note_registers(item, at, places);
}

}  // namespace

DataFlow::DataFlow(const ptx::Function& function)
    : all(function.instructions),
      readers(function.registers.size()),
      writers(function.registers.size()),
      successors(all.size()),
      predecessors(all.size()),
      starts_block(all.size() + 1) {
  const auto link = [&](std::size_t from, std::size_t to) {
    if (to >= all.size()) return;
    successors[from].push_back(to);
    predecessors[to].push_back(from);
  };
  for (const ptx::Label& label : function.labels)
    starts_block[std::min(label.instruction, all.size())] = true;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::string_view opcode = opcode_of(all[at]);
    const bool leaves = is_among(opcode, {"bra", "brx", "ret", "exit"});
    if (leaves || opcode == "call") starts_block[at + 1] = true;
    if (!leaves || all[at].guard) link(at, at + 1);
    if (all[at].guard) note_registers(*all[at].guard, at, readers);
    for (const ptx::Operand& operand : all[at].operands) {
      const bool is_result =
          &operand == all[at].operands.data() && operand.kind != ptx::Operand::address && !leaves;
      note_registers(operand, at, is_result ? writers : readers);
      if (operand.kind != ptx::Operand::label) continue;
      const ptx::Label& label = function.labels[operand.index];
      if (opcode == "bra") link(at, label.instruction);
      for (const ptx::Operand& target : label.targets) {
        if (target.kind == ptx::Operand::label) link(at, function.labels[target.index].instruction);
      }
    }
  }
}

bool DataFlow::are_in_one_block(std::size_t first, std::size_t last) const {
  while (first < last && !starts_block[first + 1]) ++first;
  return first == last;
}

}  // namespace emulator
