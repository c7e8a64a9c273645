// What an exercise works on, for each kind of input that a rule can ask for.
#pragma once

#include "matrix/matrix.hpp"

namespace toy {

struct Rule;

constexpr int filter_radius = 2;
constexpr int filter_side = 2 * filter_radius + 1;

// Those of one repetition. The matrix gives only sizes and the pattern. Values of every type travel
// as doubles, which hold them exactly.
struct Operands {
  const Matrix& matrix;
  Type type;
  Array<double> values;  // one for each nonzero; or all of a matrix or a picture, row after row
  Array<double> x;       // what the values are multiplied by: x, b or the weights, if any
  bool sum_exactly;      // they are whole numbers, and too small for any sum to round
};

// b has as many columns as the mean of a's rows and columns, rounded up. So a square a gives a
// square product, and most other shapes give three sizes that differ.
inline Index columns_of_b(const Matrix& a) { return (a.rows() + a.columns() + 1) / 2; }

// With the input's own values. Throws InputError if the rule cannot take this input.
Operands own_operands(const Rule& rule, const Matrix& matrix, Type type);

}  // namespace toy
