// The two kinds of operands that an exercise is checked with. The input's own values show whether
// the arithmetic is precise enough, but the rounding of a long sum can hide a lost entry. Whole
// numbers in the same places cannot.
#pragma once

#include "exercises/rule.hpp"

namespace toy {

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
