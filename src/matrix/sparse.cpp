#include "matrix/sparse.hpp"

#include <algorithm>
#include <numeric>

namespace toy {
namespace {

// Eigen takes memory for each row, and a file may declare 10^12 of them. So the rows that are in
// use are numbered from 0. Returns their own numbers.
std::vector<Index> renumber_rows(Array<Triplet>& triplets) {
  std::vector<Index> used(triplets.size());
  for (std::size_t k = 0; k < used.size(); ++k) used[k] = triplets[k].row();
  std::sort(used.begin(), used.end());
  for (Triplet& one : triplets) {
    const Index number = std::lower_bound(used.begin(), used.end(), one.row()) - used.begin();
    one = {number, one.col(), one.value()};
  }
  return used;
}

Entries sorted_and_summed(Index rows, Index columns, Array<Triplet> triplets) {
  const auto count = static_cast<Index>(triplets.size());
  const bool is_tall = rows > count + 1'000'000;
  const std::vector<Index> used = is_tall ? renumber_rows(triplets) : std::vector<Index>();
  Sparse sparse(is_tall ? count : rows, columns);
  sparse.setFromTriplets(triplets.begin(), triplets.end());
  triplets = Array<Triplet>();
  Entries entries = allocate_entries(rows, columns, sparse.nonZeros());
  std::copy_n(sparse.outerIndexPtr(), columns + 1, entries.start.data());
  std::copy_n(sparse.valuePtr(), sparse.nonZeros(), entries.value.data());
  std::transform(sparse.innerIndexPtr(), sparse.innerIndexPtr() + sparse.nonZeros(),
                 entries.row.data(), [&](Index row) { return is_tall ? used[row] : row; });
  return entries;
}

}  // namespace

void assemble(Matrix& matrix, Index rows, Index columns, Array<Triplet> triplets) {
  const auto count = static_cast<Index>(triplets.size());
  const auto is_out_of_order = [](const Triplet& a, const Triplet& b) {
    return std::pair(a.col(), a.row()) >= std::pair(b.col(), b.row());
  };
  Entries& entries = matrix.entries;
  if (std::adjacent_find(triplets.begin(), triplets.end(), is_out_of_order) != triplets.end()) {
    entries = sorted_and_summed(rows, columns, std::move(triplets));
    matrix.duplicates_summed = count - matrix.nonzeros();
    return;
  }
  // Most files are in order already, and a copy is quicker than Eigen's two transpositions.
  entries = allocate_entries(rows, columns, count);
  for (Index k = 0; k < count; ++k) {
    ++entries.start[triplets[k].col() + 1];
    entries.row[k] = triplets[k].row();
    entries.value[k] = triplets[k].value();
  }
  std::partial_sum(entries.start.begin(), entries.start.end(), entries.start.begin());
}

void sort_and_sum(Matrix& matrix) {
  const auto ascends = [&](const Index& start) {
    const Index* end = matrix.row_of() + (&start)[1];
    return std::adjacent_find(matrix.row_of() + start, end, std::greater_equal()) == end;
  };
  if (std::all_of(matrix.column_start(), matrix.column_start() + matrix.columns(), ascends)) return;
  const SparseMap sparse = as_sparse(matrix);
  Array<Triplet> triplets;
  triplets.reserve(sparse.nonZeros());
  for (Index j = 0; j < sparse.cols(); ++j) {
    for (SparseMap::InnerIterator entry(sparse, j); entry; ++entry)
      triplets.push_back({entry.row(), j, entry.value()});
  }
  matrix.entries = {};
  assemble(matrix, sparse.rows(), sparse.cols(), std::move(triplets));
}

}  // namespace toy
