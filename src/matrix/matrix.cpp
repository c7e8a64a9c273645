#include "matrix/matrix.hpp"

#include <algorithm>
#include <vector>

#include "matrix/sparse.hpp"

namespace toy {

Entries allocate_entries(Index rows, Index columns, Index nonzeros) {
  return {rows, Array<Index>(columns + 1, 0), Array<Index>(nonzeros), Array<double>(nonzeros)};
}

Index column_of(const Matrix& matrix, Index position) {
  const Index* start = matrix.column_start();
  return std::upper_bound(start, start + matrix.columns() + 1, position) - start - 1;
}

double matrix_bytes(Index columns, Index nonzeros) {
  return 1.0 * sizeof(Index) * (columns + 1) + 1.0 * (sizeof(Index) + sizeof(double)) * nonzeros;
}

ColumnLengths column_lengths(const Matrix& matrix) {
  std::vector<Index> lengths;
  for (Index j = 0; j < matrix.columns(); ++j) {
    const Index length = as_sparse(matrix).col(j).nonZeros();
    if (length > 0) lengths.push_back(length);
  }
  const Index empty = matrix.columns() - static_cast<Index>(lengths.size());
  if (lengths.empty()) return {empty, 0, 0, 0};
  const auto middle = lengths.begin() + lengths.size() / 2;
  std::nth_element(lengths.begin(), middle, lengths.end());
  const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
  return {empty, *shortest, *middle, *longest};
}

std::vector<LengthBin> length_histogram(const Matrix& matrix) {
  std::vector<LengthBin> bins(matrix.columns() > 0 ? 1 : 0);
  for (Index j = 0; j < matrix.columns(); ++j) {
    const Index length = as_sparse(matrix).col(j).nonZeros();
    while (length > bins.back().longest)
      bins.push_back({bins.back().longest + 1, std::max<Index>(2 * bins.back().longest, 1)});
    auto bin = bins.begin();
    while (length > bin->longest) ++bin;
    ++bin->columns;
    bin->nonzeros += length;
  }
  return bins;
}

}  // namespace toy
