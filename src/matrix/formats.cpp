#include "matrix/formats.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace toy {

void check_shape(const Lines& lines, const Shape& shape, double least_bytes) {
  for (const auto& [count, what] :
       {std::pair{shape.rows, "rows"}, {shape.columns, "columns"}, {shape.entries, "entries"}}) {
    if (count < 0 || count > max_count) {
      lines.refuse(fmt::format("the header declares {} {}; the limit is 0 to {}",
                               with_commas(count), what, with_commas(max_count)));
    }
  }
  if (shape.symmetry != Symmetry::general && shape.rows != shape.columns) {
    lines.refuse(fmt::format("a {} matrix must be square, and this one is {} x {}",
                             name_of(shape.symmetry), shape.rows, shape.columns));
  }
  if (least_bytes > lines.source().most_bytes) {
    lines.refuse(fmt::format(
        "the file is cut short, or its header is wrong: it is too small to hold the {} columns and "
        "{} entries declared",
        with_commas(shape.columns), with_commas(shape.entries)));
  }
}

Matrix allocate_matrix(const Lines& lines, const Shape& shape) {
  const double bytes = matrix_bytes(shape.columns, shape.entries);
  if (bytes > lines.source().memory_bytes) {
    lines.refuse(fmt::format("{} columns and {} entries need {} of memory, and there are {}",
                             with_commas(shape.columns), with_commas(shape.entries),
                             format_bytes(bytes), format_bytes(lines.source().memory_bytes)));
  }
  Matrix matrix;
  matrix.symmetry = shape.symmetry;
  matrix.entries.allocate(shape.rows, shape.columns, shape.entries);
  return matrix;
}

void refuse_index(const Lines& lines, const char* what, Index index, Index most) {
  lines.refuse(fmt::format("{} index {} is out of range: it must be from 1 to {}{}", what, index,
                           most, index == 0 ? ". This format counts from 1, not from 0" : ""));
}

}  // namespace toy
