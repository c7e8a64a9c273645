#include "exercises/expressions.hpp"

namespace toy::compact {

std::vector<Expected> expect(const Operands& operands) {
  Sparse kept = values_of(operands);
  kept.prune([](Index /*row*/, Index /*column*/, double value) { return value > 0; });
  return expected(kept.coeffs());
}

const KnownRule rule({"compact", "Keeps the positive nonzeros of a matrix, in order, on a GPU.",
                      Rule::Input::values, Rule::Output::counted, expect});

}  // namespace toy::compact
