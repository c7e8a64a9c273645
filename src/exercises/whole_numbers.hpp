// The input's own values show whether the arithmetic is precise enough, but the rounding of a long
// sum can hide a lost entry. Whole numbers in the same places cannot.
#pragma once

#include <cstdint>

#include "exercises/rule.hpp"

namespace toy {

// Makes fresh whole numbers for each repetition.
class WholeNumbers {
 public:
  // `own` is what the rule expects of the input's own values.
  WholeNumbers(const Rule& rule, const Expectation& own);

  void replace(Operands& operands, std::uint64_t seed);

 private:
  Rule::Input input_;
  Index longest_sum_ = 0;
  bool is_second_ = true;  // of a pair of repetitions
  std::uint64_t signs_seed_ = 0;
};

}  // namespace toy
