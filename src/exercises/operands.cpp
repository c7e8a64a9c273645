#include "exercises/operands.hpp"

#include <algorithm>
#include <limits>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/text.hpp"
#include "exercises/rule.hpp"
#include "matrix/dense.hpp"
#include "matrix/picture.hpp"
#include "reference/reference.hpp"

namespace toy {
namespace {

constexpr Index most_in_32_bits = std::numeric_limits<int>::max();

Operands sparse_operands(const Rule& rule, const Matrix& matrix, Type type) {
  if (std::max({matrix.rows(), matrix.columns(), matrix.nonzeros()}) > most_in_32_bits) {
    throw InputError(
        format("{} counts in 32 bits, so it takes at most {} rows, columns and nonzeros", rule.name,
               with_commas(most_in_32_bits)));
  }
  const Index rows = rule.uses_pattern() ? matrix.rows() : 0;
  // x is kept as doubles, and converted for the device.
  require_host_memory(16.0 * rows, format("an x for {} rows", with_commas(rows)));
  Operands operands{matrix, type, Array<double>(matrix.nonzeros()), Array<double>(rows), false};
  fill_with(operands.values, [&](Index k) { return convert(matrix.values()[k], type); });
  fill_with(operands.x, [](Index i) { return static_cast<double>(i % 7 - 3); });
  return operands;
}

Operands product_operands(const Rule& rule, const Matrix& matrix, Type type) {
  const Index rows = matrix.rows();
  const Index inner = matrix.columns();
  const Index columns = columns_of_b(matrix);
  const std::string product = format("a dense product of {0} x {1} and {1} x {2}",
                                     with_commas(rows), with_commas(inner), with_commas(columns));
  if (rows == 0 || inner == 0) throw InputError(rule.name + std::string(" cannot make ") + product);
  if (1.0 * std::max(rows, inner) * std::max(std::min(rows, inner), columns) > most_in_32_bits) {
    throw InputError(format("{} counts in 32 bits, and {} has a matrix of more than {} values",
                            rule.name, product, with_commas(most_in_32_bits)));
  }
  require_host_memory(24.0 * inner * (rows + columns) + 112.0 * rows * columns, product);
  Operands operands{matrix, type, as_rows(matrix), Array<double>(inner * columns), false};
  fill_with(operands.values, [&](Index k) { return convert(operands.values[k], type); });
  fill_with(operands.x,
            [&](Index i) { return static_cast<double>((i / columns + i % columns * 2) % 7 - 3); });
  return operands;
}

// The weights are whole numbers over 256. So a sum of pixels times weights never rounds, even in a
// float, and in whichever order.
Operands picture_operands(const Rule& rule, const Matrix& matrix, Type type) {
  if (!matrix.is_picture()) {
    throw InputError(format(
        "{} needs a picture: give a PNG file, or a recipe such as picture:width=320,height=240",
        rule.name));
  }
  if (type == Type::int32)
    throw InputError(format("{}'s weights are fractions: MU1 must be float or double", rule.name));
  constexpr Index longest_side = 65535;  // the most blocks that a grid has along y
  if (std::max(matrix.columns(), matrix.height()) > longest_side ||
      matrix.nonzeros() > most_in_32_bits) {
    throw InputError(format("{} takes at most {} pixels on a side, and {} values", rule.name,
                            with_commas(longest_side), with_commas(most_in_32_bits)));
  }
  require_host_memory(
      80.0 * matrix.nonzeros(),
      "a picture of " + picture_text(matrix.columns(), matrix.height(), matrix.channels));
  Operands operands{matrix, type, as_rows(matrix), {}, false};
  constexpr double along_a_side[filter_side] = {1, 4, 6, 4, 1};
  for (const double down : along_a_side) {
    for (const double across : along_a_side) operands.x.push_back(down * across / 256);
  }
  return operands;
}

}  // namespace

Operands own_operands(const Rule& rule, const Matrix& matrix, Type type) {
  if (rule.input == Rule::Input::a_and_b) return product_operands(rule, matrix, type);
  if (rule.input == Rule::Input::picture) return picture_operands(rule, matrix, type);
  return sparse_operands(rule, matrix, type);
}

}  // namespace toy
