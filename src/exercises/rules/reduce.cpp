#include "exercises/expressions.hpp"

namespace toy::reduce {

std::vector<Expected> expect(const Operands& operands) {
  return expected(terms_of(operands).sum());
}

const KnownRule rule({"reduce", "Adds up the nonzeros of a matrix on a GPU.", Rule::Input::values,
                      Rule::Output::fixed, expect});

}  // namespace toy::reduce
