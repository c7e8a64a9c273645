#include "exercises/rule.hpp"

namespace toy::reduce {

std::vector<Expected> expect(const Operands& operands) {
  Sum sum(operands);
  for (const double value : operands.values) sum.add(value);
  return {sum.expected()};
}

const KnownRule rule({"reduce", "Adds up the nonzeros of a matrix on a GPU.", Rule::Input::values,
                      Rule::Output::fixed, expect});

}  // namespace toy::reduce
