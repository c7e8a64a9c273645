// The two parsers, and what they share. Each starts with `lines` on the file's first line of text.
#pragma once

#include "matrix/lines.hpp"
#include "matrix/matrix.hpp"

namespace toy {

Matrix parse_harwell_boeing(Lines& lines);  // and Rutherford-Boeing
Matrix parse_matrix_market(Lines& lines);

struct Shape {
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;
  Symmetry symmetry = Symmetry::general;
};

// Refuses a shape that is impossible, over the limits, or needs more text (`least_bytes`) than the
// file can hold.
void check_shape(const Lines& lines, const Shape& shape, double least_bytes);

// Refuses a matrix that is larger than the memory.
void check_memory(const Lines& lines, const Shape& shape);

// `index` counts from 1. Returns it counted from 0.
[[noreturn]] void refuse_index(const Lines& lines, const char* what, Index index, Index most);
inline Index checked_index(const Lines& lines, const char* what, Index index, Index most) {
  if (index < 1 || index > most) refuse_index(lines, what, index, most);
  return index - 1;
}

// Memory follows what the file has delivered, never what its header claims.
template <typename T>
inline void append(Array<T>& list, const T& item, Index declared) {
  if (list.size() == list.capacity()) {
    // Growing through declared / 8^k copies a seventh of the list in all.
    auto size = static_cast<std::size_t>(declared);
    while (size / 8 > list.size() + 1024) size /= 8;
    list.reserve(size);
  }
  list.push_back(item);
}

}  // namespace toy
