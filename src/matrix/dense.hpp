// Between a Matrix and the layout of C, in which all values are stored, row after row.
#pragma once

#include "matrix/matrix.hpp"

namespace toy {

// A matrix with an entry in every place. The values are left to the caller.
Matrix full_matrix(Index rows, Index columns);

Matrix from_rows(const Array<double>& values, Index rows, Index columns);

// A place without an entry gets 0. The stored triangle of a symmetric matrix is mirrored.
Array<double> as_rows(const Matrix& matrix);

}  // namespace toy
