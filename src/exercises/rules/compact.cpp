#include "exercises/rule.hpp"

namespace toy::compact {

std::vector<Expected> expect(const Operands& operands) {
  std::vector<Expected> kept;
  for (const double value : operands.values) {
    if (value > 0) kept.push_back({value});
  }
  return kept;
}

const KnownRule rule({"compact", "Keeps the positive nonzeros of a matrix, in order, on a GPU.",
                      Rule::Input::values, Rule::Output::counted, expect});

}  // namespace toy::compact
