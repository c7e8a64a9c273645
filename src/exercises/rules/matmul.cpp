#include "exercises/dense_expressions.hpp"

namespace toy::matmul {

Expectation expect(const Operands& operands) {
  return expected_product(a_of(operands), b_of(operands), operands);
}

const KnownRule rule({"matmul", "Multiplies a dense matrix by a generated one, on a GPU.",
                      Rule::Input::a_and_b, Rule::Output::fixed, expect});

}  // namespace toy::matmul
