#include "fusion.hpp"

#include <algorithm>

namespace emulator {
namespace {

constexpr int most_copies = 64;  // through which a product is followed

// `ending` is what follows "mul" in the product's name, such as ".ftz.f32".
bool is_sum_for(const std::string& name, const std::string& ending) {
  const std::string plain = ending.substr(0, ending.rfind('.'));
  const std::string type = ending.substr(plain.size());
  const std::string rest = name.substr(std::min<std::size_t>(3, name.size()));
  return (name.rfind("add", 0) == 0 || name.rfind("sub", 0) == 0) &&
         (rest == ending || rest == plain + ".sat" + type);
}

}  // namespace

Fusion::Fusion(const DataFlow& flow) : flow_(flow) {
  for (std::size_t mul = 0; mul < flow.all.size(); ++mul) {
    const std::string& name = flow.all[mul].name;
    Uses uses;
    if (!is_among(name, {"mul.f32", "mul.f64", "mul.ftz.f32", "mul.f16", "mul.f16x2", "mul.bf16",
                         "mul.bf16x2"}) ||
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
  const std::vector<ptx::Instruction>& all = flow_.all;
  if (all[writer].guard || all[writer].operands.empty() ||
      all[writer].operands[0].kind != ptx::Operand::reg)
    return false;
  const std::size_t held = all[writer].operands[0].index;
  const std::string ending = all[product.mul].name.substr(3);
  for (std::size_t at = writer + 1, found = 0; found < flow_.readers[held].size(); ++at) {
    if (at == all.size() || flow_.starts_block[at]) return false;
    const ptx::Instruction& user = all[at];
    const std::size_t reads = count_in(flow_.readers[held], at);
    found += reads;
    const bool negates = user.name == "neg" + ending;
    if (reads == 1 && user.operands.size() == 3 && is_sum_for(user.name, ending)) {
      const bool is_first =
          user.operands[1].kind == ptx::Operand::reg && user.operands[1].index == held;
      uses.emplace(at, Product{is_first ? 1U : 2U, product.mul, product.is_negated});
    } else if (reads > 0 && (copies == most_copies ||
                             (!negates && user.name != "mov" + ending.substr(ending.rfind('.'))) ||
                             !find_sums(at, {0, product.mul, product.is_negated != negates},
                                        copies + 1, uses))) {
      return false;
    }
    if (count_in(flow_.writers[held], at) > 0) return !user.guard;
  }
  return true;
}

std::optional<Fusion::Product> Fusion::product_in(std::size_t sum) const {
  const auto found = products_.find(sum);
  return found == products_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace emulator
