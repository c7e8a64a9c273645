#include "common/parallel.hpp"
#include "exercises/expressions.hpp"

namespace toy::spmv {

// The product is transpose(A) * x. Each core takes some of A's columns.
std::vector<Expected> expect(const Operands& operands) {
  std::vector<Expected> y(operands.matrix.columns());
  parallel_for(operands.matrix.columns(), 256, [&](Index begin, Index end) {
    const std::vector<Expected> part =
        expected(terms_of(operands).middleCols(begin, end - begin).transpose() * x_of(operands));
    std::copy(part.begin(), part.end(), y.begin() + begin);
  });
  return y;
}

const KnownRule rule({"spmv", "Multiplies each column of a sparse matrix by a vector, on a GPU.",
                      Rule::Input::pattern_and_x, Rule::Output::fixed, expect});

}  // namespace toy::spmv
