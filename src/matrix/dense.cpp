#include "matrix/dense.hpp"

#include <numeric>

#include "matrix/sparse.hpp"

namespace toy {

Matrix full_matrix(Index rows, Index columns) {
  Matrix matrix;
  Entries& entries = matrix.entries = allocate_entries(rows, columns, rows * columns);
  for (Index j = 0; j < columns; ++j) {
    entries.start[j + 1] = (j + 1) * rows;
    std::iota(entries.row.data() + j * rows, entries.row.data() + (j + 1) * rows, 0);
  }
  return matrix;
}

Matrix from_rows(const Array<double>& values, Index rows, Index columns) {
  Matrix matrix = full_matrix(rows, columns);
  Eigen::Map<Eigen::MatrixXd>(matrix.entries.value.data(), rows, columns) =
      Eigen::Map<const Dense>(values.data(), rows, columns);
  return matrix;
}

Array<double> as_rows(const Matrix& matrix) {
  Array<double> values(matrix.rows() * matrix.columns(), 0.0);
  Eigen::Map<Dense> dense(values.data(), matrix.rows(), matrix.columns());
  const SparseMap stored = as_sparse(matrix);
  for (Index j = 0; j < matrix.columns(); ++j) {
    for (SparseMap::InnerIterator entry(stored, j); entry; ++entry) {
      dense(entry.row(), j) += entry.value();
      if (matrix.symmetry != Symmetry::general && entry.row() != j)
        dense(j, entry.row()) += matrix.symmetry == Symmetry::skew ? -entry.value() : entry.value();
    }
  }
  return values;
}

}  // namespace toy
