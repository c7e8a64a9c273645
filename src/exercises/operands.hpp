// The two kinds of operands that an exercise is checked with. The input's own values show whether
// the arithmetic is precise enough, but the rounding of a long sum can hide a lost entry. Whole
// numbers in the same places cannot.
#pragma once

#include <cmath>

#include "matrix/matrix.hpp"

namespace toy {

struct Rule;

// What one repetition works on. The matrix gives only the pattern. Values of every type travel as
// doubles, which hold them exactly.
struct Operands {
  const Matrix& matrix;
  Type type;
  Array<double> values;  // one for each nonzero
  Array<double> x;       // one for each row, if the rule uses the pattern
  bool sum_exactly;      // they are whole numbers, and too small for any sum to round
};

struct Expected {
  double value = 0;
  double slack = 0;  // how far rounding may move it
  Index terms = 0;   // of a sum
  double last_term = 0;
  double smallest_term = HUGE_VAL;  // by size, apart from zeros
};

// With x[i] = i % 7 - 3. Throws if the matrix is too large for 32-bit positions.
Operands own_operands(const Rule& rule, const Matrix& matrix, Type type);

// Makes fresh whole numbers for each repetition.
class WholeNumbers {
 public:
  // `own` is what the rule expects of the input's own values.
  explicit WholeNumbers(const std::vector<Expected>& own);

  void replace(Operands& operands, std::uint64_t seed);

 private:
  Index longest_sum_ = 0;
  bool is_second_ = true;  // of a pair of repetitions
  std::uint64_t signs_seed_ = 0;
};

}  // namespace toy
