#include "exercises/whole_numbers.hpp"

#include <algorithm>

#include "common/parallel.hpp"
#include "common/random.hpp"

namespace toy {
namespace {

// From 1 to `largest`.
double size_at(std::uint64_t seed, Index i, double largest) {
  return static_cast<double>(1 + ((random_at(seed, i) >> 32) * static_cast<Index>(largest) >> 32));
}

}  // namespace

WholeNumbers::WholeNumbers(const Rule& rule, const Expectation& own) : input_(rule.input) {
  for (Index i = 0; i < own.size(); ++i) longest_sum_ = std::max(longest_sum_, own[i].terms);
}

// Repetitions come in pairs. For sums the first has no signs, so that no two lost entries cancel.
// For other rules the second has the opposite signs, so that every place is positive once.
void WholeNumbers::replace(Operands& operands, std::uint64_t seed) {
  operands.sum_exactly = true;
  if (input_ == Rule::Input::picture) {
    return fill_with(operands.values, [&](Index k) { return size_at(seed, k, 256) - 1; });
  }
  is_second_ = !is_second_;
  if (!is_second_) signs_seed_ = random_at(seed, 0);

  const double exact_up_to = operands.type == Type::float64   ? 0x1p53
                             : operands.type == Type::float32 ? 0x1p24
                                                              : 0x1p31 - 1;
  const double room = exact_up_to / static_cast<double>(std::max<Index>(longest_sum_, 1));
  // Tensor cores keep 11 bits of a factor, which hold every whole number up to 2,048.
  const double most = input_ == Rule::Input::a_and_b ? 2048 : 4096;
  const double largest = std::clamp(std::floor(std::sqrt(room)), 3.0, most);
  // Millions of floats stay exact only because random signs keep every partial sum small.
  const bool has_signs = longest_sum_ == 0 || is_second_ || largest * largest > room;

  const std::uint64_t values_seed = random_at(seed, 1);
  fill_with(operands.values, [&](Index k) {
    const std::uint64_t bits = random_at(signs_seed_, k);
    const double size = size_at(values_seed, k, largest);
    if (!has_signs || (bits % 2 == 0) == is_second_) return size;
    return longest_sum_ == 0 && bits % 16 < 2 ? 0 : -size;
  });
  const std::uint64_t x_seed = random_at(seed, 2);
  fill_with(operands.x, [&](Index i) { return size_at(x_seed, i, largest); });
}

}  // namespace toy
