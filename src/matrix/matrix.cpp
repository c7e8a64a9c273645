#include "matrix/matrix.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace toy {

Entries allocate_entries(Index rows, Index columns, Index nonzeros) {
  return {rows, Array<Index>(columns + 1, 0), Array<Index>(nonzeros), Array<double>(nonzeros)};
}

Index column_of(const Matrix& matrix, Index position) {
  const Index* start = matrix.column_start();
  return std::upper_bound(start, start + matrix.columns() + 1, position) - start - 1;
}

void sort_and_sum(Matrix& matrix) {
  Index* start = matrix.entries.start.data();
  Index* rows = matrix.entries.row.data();
  double* values = matrix.entries.value.data();
  std::vector<std::pair<Index, double>> column;
  Index kept = 0;
  for (Index j = 0; j < matrix.columns(); ++j) {
    const Index begin = std::exchange(start[j], kept);
    const Index end = start[j + 1];
    const bool ascends =
        std::adjacent_find(rows + begin, rows + end, std::greater_equal()) == rows + end;
    if (ascends && kept == begin) {
      kept = end;
      continue;
    }
    column.clear();
    for (Index k = begin; k < end; ++k) column.emplace_back(rows[k], values[k]);
    std::stable_sort(column.begin(), column.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& [row, value] : column) {
      if (kept > start[j] && rows[kept - 1] == row) {
        values[kept - 1] += value;
        ++matrix.duplicates_summed;
      } else {
        rows[kept] = row;
        values[kept++] = value;
      }
    }
  }
  start[matrix.columns()] = kept;
  matrix.entries.row.resize(kept);
  matrix.entries.value.resize(kept);
}

double matrix_bytes(Index columns, Index nonzeros) {
  return 1.0 * sizeof(Index) * (columns + 1) + 1.0 * (sizeof(Index) + sizeof(double)) * nonzeros;
}

ColumnLengths column_lengths(const Matrix& matrix) {
  std::vector<Index> lengths;
  for (Index j = 0; j < matrix.columns(); ++j) {
    const Index length = matrix.column_start()[j + 1] - matrix.column_start()[j];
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
    const Index length = matrix.column_start()[j + 1] - matrix.column_start()[j];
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
