#include "matrix/formats.hpp"

#include "common/format.hpp"
#include "common/text.hpp"

namespace toy {

void check_shape(const Lines& lines, const Shape& shape, double least_bytes) {
  for (const auto& [count, what] :
       {std::pair{shape.rows, "rows"}, {shape.columns, "columns"}, {shape.entries, "entries"}}) {
    if (count < 0 || count > max_count) {
      lines.refuse(format("the header declares {} {}; the limit is 0 to {}", with_commas(count),
                          what, with_commas(max_count)));
    }
  }
  if (shape.symmetry != Symmetry::general && shape.rows != shape.columns) {
    lines.refuse(format("a {} matrix must be square, and this one is {} x {}",
                        name_of(shape.symmetry), shape.rows, shape.columns));
  }
  if (least_bytes > lines.source().most_bytes) {
    lines.refuse(format(
        "the file is cut short, or its header is wrong: it is too small to hold the {} columns and "
        "{} entries declared",
        with_commas(shape.columns), with_commas(shape.entries)));
  }
}

void check_memory(const Lines& lines, const Shape& shape) {
  const double bytes = matrix_bytes(shape.columns, shape.entries);
  if (bytes > lines.source().memory_bytes) {
    lines.refuse(format("{} columns and {} entries need {} of memory, and there are {}",
                        with_commas(shape.columns), with_commas(shape.entries), format_bytes(bytes),
                        format_bytes(lines.source().memory_bytes)));
  }
}

void refuse_index(const Lines& lines, const char* what, Index index, Index most) {
  lines.refuse(format("{} index {} is out of range: it must be from 1 to {}{}", what, index, most,
                      index == 0 ? ". This format counts from 1, not from 0" : ""));
}

}  // namespace toy
