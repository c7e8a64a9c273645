// A matrix is Eigen's sparse matrix in compressed columns, mapped onto arrays that a reader can
// fill as the file arrives. sparse.hpp has the map.
#pragma once

#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/array.hpp"

namespace toy {

// Of rows, of columns and of nonzeros. As floats, that many nonzeros are 4 TB.
constexpr Index max_count = 1'000'000'000'000;

enum class Symmetry { general, symmetric, skew };

constexpr std::string_view name_of(Symmetry symmetry) {
  return std::array{"general", "symmetric", "skew"}[static_cast<std::size_t>(symmetry)];
}

// Compressed columns: column j is from start[j] up to start[j + 1] of `row` and `value`.
struct Entries {
  Index rows = 0;
  Array<Index> start{0};
  Array<Index> row;
  Array<double> value;
};

// The column starts are zero, and the rows and values are left to the caller.
Entries allocate_entries(Index rows, Index columns, Index nonzeros);

// The entries that a file stores, with nothing mirrored: compressed, sorted by column and then
// row, without duplicates, and with explicit zeros kept.
struct Matrix {
  Entries entries;
  Symmetry symmetry = Symmetry::general;
  std::string title;
  std::string source;  // the format and value type that it was read from, or "recipe"
  Index duplicates_summed = 0;
  Index channels = 0;  // of a picture: see picture.hpp

  Index rows() const { return entries.rows; }
  Index columns() const { return static_cast<Index>(entries.start.size()) - 1; }
  Index nonzeros() const { return static_cast<Index>(entries.row.size()); }
  const Index* column_start() const { return entries.start.data(); }
  const Index* row_of() const { return entries.row.data(); }
  const double* values() const { return entries.value.data(); }
  bool is_picture() const { return channels > 0; }
  Index height() const { return rows() / channels; }  // of a picture, in pixels
};

// The column that holds the entry at `position`.
Index column_of(const Matrix& matrix, Index position);

// Sorts each column by row, and sums duplicates in the order in which they stand.
void sort_and_sum(Matrix& matrix);

double matrix_bytes(Index columns, Index nonzeros);

// Column lengths decide how a matrix is best launched.
struct ColumnLengths {
  Index empty = 0;
  Index shortest = 0;
  Index median = 0;
  Index longest = 0;
};
ColumnLengths column_lengths(const Matrix& matrix);

struct LengthBin {
  Index shortest = 0;
  Index longest = 0;
  Index columns = 0;
  Index nonzeros = 0;
};
// The first bin holds the empty columns, the next those of one entry, and each later bin reaches
// twice as far, so that a warp (32) and the largest block (1,024) each end one.
std::vector<LengthBin> length_histogram(const Matrix& matrix);

}  // namespace toy
