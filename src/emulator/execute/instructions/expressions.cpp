#include "expressions.hpp"

namespace emulator {
namespace {

constexpr int deepest_expression = 12;

// The result depends on the operands alone.
bool is_pure(const ptx::Instruction& instruction) {
  return instruction.name.rfind("ld.param", 0) == 0 ||
         !is_among(opcode_of(instruction), {"ld", "ldu", "atom", "shfl", "vote", "match", "redux",
                                            "bar", "barrier", "activemask", "mbarrier", "wmma",
                                            "mma", "ldmatrix", "movmatrix", "tex", "tld4", "suld"});
}

}  // namespace

const ptx::Instruction* Expressions::writer_of(const ptx::Operand& operand) const {
  if (operand.kind != ptx::Operand::reg || flow_.writers[operand.index].size() != 1) return nullptr;
  return &flow_.all[flow_.writers[operand.index][0]];
}

const ptx::Operand& Expressions::origin_of(const ptx::Operand& operand) const {
  const ptx::Instruction* writer = writer_of(operand);
  const bool is_moved = writer != nullptr && opcode_of(*writer) == "mov" &&
                        writer->operands.size() == 2 && writer->operands[0].items.empty() &&
                        writer->operands[1].kind != ptx::Operand::reg;
  return is_moved ? writer->operands[1] : operand;
}

bool Expressions::are_equal(const ptx::Operand& one, const ptx::Operand& other, int depth) const {
  const ptx::Operand& a = origin_of(one);
  const ptx::Operand& b = origin_of(other);
  const auto equal = [&](const ptx::Operand& x, const ptx::Operand& y) {
    return are_equal(x, y, depth + 1);
  };
  if (a.kind != b.kind || a.value != b.value || a.name != b.name || depth > deepest_expression)
    return false;
  if (a.index == b.index)
    return std::equal(a.items.begin(), a.items.end(), b.items.begin(), b.items.end(), equal);
  const ptx::Instruction* first = writer_of(a);
  const ptx::Instruction* second = writer_of(b);
  return first != nullptr && second != nullptr && first->name == second->name && is_pure(*first) &&
         first->operands[0].items.empty() &&
         std::equal(first->operands.begin() + 1, first->operands.end(),
                    second->operands.begin() + 1, second->operands.end(), equal);
}

std::set<std::size_t> Expressions::varying_parts(const ptx::Operand& operand) const {
  std::set<std::size_t> parts;
  std::set<std::size_t> visited;
  for (std::vector<const ptx::Operand*> left{&operand}; !left.empty();) {
    const ptx::Operand& next = *left.back();
    left.pop_back();
    for (const ptx::Operand& item : next.items) left.push_back(&item);
    if (next.kind != ptx::Operand::reg || !visited.insert(next.index).second) continue;
    const ptx::Instruction* writer = writer_of(next);
    if (writer == nullptr || !is_pure(*writer)) {
      parts.insert(next.index);
    } else {
      for (const ptx::Operand& source : writer->operands) left.push_back(&source);
    }
  }
  return parts;
}

bool Expressions::is_uniform(const ptx::Operand& operand, int depth) const {
  const auto uniform = [&](const ptx::Operand& part) { return is_uniform(part, depth + 1); };
  if (operand.kind == ptx::Operand::special)
    return operand.name.find("%tid") == std::string::npos &&
           operand.name.find("%lane") == std::string::npos;
  if (operand.kind != ptx::Operand::reg)
    return std::all_of(operand.items.begin(), operand.items.end(), uniform);
  const ptx::Instruction* writer = writer_of(operand);
  return writer != nullptr && depth < deepest_expression &&
         (is_pure(*writer) || opcode_of(*writer) == "ld") &&
         std::all_of(writer->operands.begin() + 1, writer->operands.end(), uniform);
}

}  // namespace emulator
