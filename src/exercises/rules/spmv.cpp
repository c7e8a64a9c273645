#include "common/parallel.hpp"
#include "exercises/rule.hpp"

namespace toy::spmv {

std::vector<Expected> expect(const Operands& operands) {
  const Matrix& matrix = operands.matrix;
  std::vector<Expected> y(matrix.columns());
  parallel_for(matrix.columns(), 256, [&](Index begin, Index end) {
    for (Index column = begin; column < end; ++column) {
      Sum sum(operands);
      for (Index k = matrix.column_start()[column]; k < matrix.column_start()[column + 1]; ++k)
        sum.add(operands.values[k], operands.x[matrix.row_of()[k]]);
      y[column] = sum.expected();
    }
  });
  return y;
}

const KnownRule rule({"spmv", "Multiplies each column of a sparse matrix by a vector, on a GPU.",
                      Rule::Input::pattern_and_x, Rule::Output::fixed, expect});

}  // namespace toy::spmv
