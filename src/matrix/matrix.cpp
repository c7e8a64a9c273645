#include "matrix/matrix.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

namespace toy {

namespace {

// Filling an array costs a page fault for every 4 kB, or with this for every 2 MB.
void ask_for_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  if (std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace

void Entries::allocate(toy::Index rows, toy::Index columns, toy::Index nonzeros) {
  resize(rows, columns);
  resizeNonZeros(nonzeros);
  ask_for_large_pages(innerIndexPtr(), nonzeros * sizeof(toy::Index));
  ask_for_large_pages(valuePtr(), nonzeros * sizeof(double));
}

Index column_of(const Matrix& matrix, Index position) {
  const Index* start = matrix.column_start();
  return std::upper_bound(start, start + matrix.columns() + 1, position) - start - 1;
}

void sort_and_sum(Matrix& matrix) {
  Index* start = matrix.entries.outerIndexPtr();
  Index* rows = matrix.entries.innerIndexPtr();
  double* values = matrix.entries.valuePtr();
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
  matrix.entries.resizeNonZeros(kept);
}

double matrix_bytes(Index columns, Index nonzeros) {
  return 1.0 * sizeof(Index) * (columns + 1) + 1.0 * (sizeof(Index) + sizeof(double)) * nonzeros;
}

double host_memory_bytes() { return 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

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

}  // namespace toy
