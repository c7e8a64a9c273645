#include "exercises/dense_expressions.hpp"

namespace toy::blur {

Expectation expect(const Operands& operands) {
  return expected_picture(operands, [weights = weights_of(operands)](const auto& around) {
    return around.cwiseProduct(weights).sum();
  });
}

const KnownRule rule({"blur", "Blurs a picture with a 5 x 5 filter, on a GPU.",
                      Rule::Input::picture, Rule::Output::fixed, expect});

}  // namespace toy::blur
