// The PTX ISA lets the assembler fuse a mul with an add or a sub into one fma, if neither names its
// rounding. nvcc leaves a * a - b to it in that way, so the last bit of a result depends on this.
// NVIDIA's assembler fuses a product if all its uses are such sums, in the product's own basic
// block. The differential test holds this rule to a GPU's results.
#pragma once

#include <map>
#include <optional>

#include "../code.hpp"
#include "data_flow.hpp"

namespace emulator {

class Fusion {
 public:
  explicit Fusion(const DataFlow& flow);

  // A sum's operand that is a product. Instructions are given by their places in the function.
  struct Product {
    std::size_t operand;  // 1 or 2
    std::size_t mul;
    bool is_negated;
  };
  std::optional<Product> product_in(std::size_t sum) const;
  bool is_fused(std::size_t mul) const { return factors.count(mul) > 0; }
  // Whether the register may hold another value by the time of the sum.
  bool may_change(const ptx::Operand& operand) const {
    return operand.kind == operand.reg && flow_.writers[operand.index].size() > 1;
  }

  std::map<std::size_t, std::array<Register, 2>> factors;  // of each fused mul, once it is decoded

 private:
  using Uses = std::multimap<std::size_t, Product>;  // by the sum
  bool find_sums(std::size_t writer, Product product, int copies, Uses& uses) const;

  const DataFlow& flow_;
  std::map<std::size_t, Product> products_;
};

}  // namespace emulator
