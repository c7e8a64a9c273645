// A matrix as Eigen's type. Eigen's headers add about a second to a compilation, so only the files
// that compute with a matrix include this one.
#pragma once

#include <Eigen/SparseCore>

#include "matrix/matrix.hpp"

namespace toy {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;
using SparseMap = Eigen::Map<const Sparse>;
using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Nothing is copied. With `values`, those stand in the places of the matrix's own.
inline SparseMap as_sparse(const Matrix& matrix, const double* values = nullptr) {
  return {matrix.rows(),         matrix.columns(), matrix.nonzeros(),
          matrix.column_start(), matrix.row_of(),  values != nullptr ? values : matrix.values()};
}

// Gives `matrix` these entries, which may come in any order. Duplicates are summed in that order.
using Triplet = Eigen::Triplet<double, Index>;
void assemble(Matrix& matrix, Index rows, Index columns, Array<Triplet> triplets);

}  // namespace toy
