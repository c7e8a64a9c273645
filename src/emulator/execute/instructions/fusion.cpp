#include "fusion.hpp"

#include <algorithm>

namespace emulator {
namespace {

constexpr int most_copies = 64;  // through which a product is followed

// Calls visit(register, is_written) for each register among the operands.
template <typename Visit>
void for_each_register(const ptx::Instruction& instruction, const Visit& visit) {
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const ptx::Operand& operand = instruction.operands[i];
    const bool is_written = i == 0 && operand.kind != ptx::Operand::address;
    if (operand.kind == ptx::Operand::reg) visit(operand.index, is_written);
    for (const ptx::Operand& item : operand.items) {
      if (item.kind == ptx::Operand::reg) visit(item.index, is_written);
    }
  }
}

bool ends_block(const ptx::Instruction& instruction) {
  const std::string_view opcode =
      std::string_view(instruction.name).substr(0, instruction.name.find('.'));
  return opcode == "bra" || opcode == "brx" || opcode == "call" || opcode == "ret" ||
         opcode == "exit";
}

// `ending` is what follows "mul" in the product's name, such as ".ftz.f32".
bool is_sum_for(const std::string& name, const std::string& ending) {
  const std::string plain = ending.substr(0, ending.size() - 4);
  const std::string type = ending.substr(plain.size());
  const std::string rest = name.substr(std::min<std::size_t>(3, name.size()));
  return (name.rfind("add", 0) == 0 || name.rfind("sub", 0) == 0) &&
         (rest == ending || rest == plain + ".sat" + type);
}

}  // namespace

Fusion::Fusion(const ptx::Function& function)
    : function_(function),
      reads_(function.registers.size()),
      writes_(function.registers.size()),
      is_labelled_(function.instructions.size() + 1) {
  for (const ptx::Label& label : function.labels)
    is_labelled_[std::min(label.instruction, function.instructions.size())] = true;
  for (const ptx::Instruction& instruction : function.instructions)
    for_each_register(instruction, [&](std::size_t index, bool is_written) {
      ++(is_written ? writes_ : reads_)[index];
    });

  for (std::size_t mul = 0; mul < function.instructions.size(); ++mul) {
    const std::string& name = function.instructions[mul].name;
    Uses uses;
    if ((name != "mul.f32" && name != "mul.f64" && name != "mul.ftz.f32") ||
        !find_sums(mul, {0, mul, false}, 0, uses))
      continue;
    factors[mul] = {};
    // A sum of two products is fused with the first.
    for (const auto& [sum, product] : uses) {
      Product& chosen = products_.try_emplace(sum, product).first->second;
      if (product.operand < chosen.operand) chosen = product;
    }
  }
}

// Follows the register that `writer` gives the product to. Returns false if it has any other use.
bool Fusion::find_sums(std::size_t writer, Product product, int copies, Uses& uses) const {
  const std::vector<ptx::Instruction>& all = function_.instructions;
  if (all[writer].guard || all[writer].operands.empty() ||
      all[writer].operands[0].kind != ptx::Operand::reg)
    return false;
  const std::size_t held = all[writer].operands[0].index;
  const std::string ending = all[product.mul].name.substr(3);
  int found = 0;
  for (std::size_t at = writer + 1; found < reads_[held]; ++at) {
    if (at == all.size() || is_labelled_[at] || ends_block(all[at])) return false;
    const ptx::Instruction& user = all[at];
    int reads = 0;
    bool is_overwritten = false;
    for_each_register(user, [&](std::size_t index, bool is_written) {
      reads += index == held && !is_written;
      is_overwritten |= index == held && is_written;
    });
    found += reads;
    const bool negates = user.name == "neg" + ending;
    if (reads == 1 && user.operands.size() == 3 && is_sum_for(user.name, ending)) {
      const bool is_first =
          user.operands[1].kind == ptx::Operand::reg && user.operands[1].index == held;
      uses.emplace(at, Product{is_first ? 1U : 2U, product.mul, product.is_negated});
    } else if (reads > 0 && (copies == most_copies ||
                             (!negates && user.name != "mov" + ending.substr(ending.size() - 4)) ||
                             !find_sums(at, {0, product.mul, product.is_negated != negates},
                                        copies + 1, uses))) {
      return false;
    }
    if (is_overwritten) return !user.guard;
  }
  return true;
}

std::optional<Fusion::Product> Fusion::product_in(std::size_t sum) const {
  const auto found = products_.find(sum);
  return found == products_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace emulator
