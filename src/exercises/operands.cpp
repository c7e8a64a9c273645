#include "exercises/operands.hpp"

#include <algorithm>
#include <limits>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/text.hpp"
#include "exercises/rule.hpp"
#include "reference/reference.hpp"

namespace toy {
namespace {

template <typename Make>
void fill_with(Array<double>& numbers, const Make& make) {
  parallel_for(static_cast<Index>(numbers.size()), 1 << 18, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) numbers[i] = make(i);
  });
}

// From 1 to `largest`.
double size_at(std::uint64_t seed, Index i, double largest) {
  return static_cast<double>(1 + ((random_at(seed, i) >> 32) * static_cast<Index>(largest) >> 32));
}

}  // namespace

Operands own_operands(const Rule& rule, const Matrix& matrix, Type type) {
  constexpr Index most = std::numeric_limits<int>::max();
  if (std::max({matrix.rows(), matrix.columns(), matrix.nonzeros()}) > most) {
    throw InputError(
        format("{} counts in 32 bits, so it takes at most {} rows, columns and nonzeros", rule.name,
               with_commas(most)));
  }
  const Index rows = rule.uses_pattern() ? matrix.rows() : 0;
  // x is kept as doubles, and converted for the device.
  if (const double bytes = 16.0 * static_cast<double>(rows); bytes > host_memory_bytes()) {
    throw InputError(format("an x for {} rows needs {} of host memory, and there are {}",
                            with_commas(rows), format_bytes(bytes),
                            format_bytes(host_memory_bytes())));
  }
  Operands operands{matrix, type, Array<double>(matrix.nonzeros()), Array<double>(rows), false};
  fill_with(operands.values, [&](Index k) { return convert(matrix.values()[k], type); });
  fill_with(operands.x, [](Index i) { return static_cast<double>(i % 7 - 3); });
  return operands;
}

WholeNumbers::WholeNumbers(const std::vector<Expected>& own) {
  for (const Expected& one : own) longest_sum_ = std::max(longest_sum_, one.terms);
}

// Repetitions come in pairs. For sums the first has no signs, so that no two lost entries cancel.
// For other rules the second has the opposite signs, so that every place is positive once.
void WholeNumbers::replace(Operands& operands, std::uint64_t seed) {
  is_second_ = !is_second_;
  if (!is_second_) signs_seed_ = random_at(seed, 0);
  operands.sum_exactly = true;

  const double exact_up_to = operands.type == Type::float64   ? 0x1p53
                             : operands.type == Type::float32 ? 0x1p24
                                                              : 0x1p31 - 1;
  const double room = exact_up_to / static_cast<double>(std::max<Index>(longest_sum_, 1));
  const double largest = std::clamp(std::floor(std::sqrt(room)), 3.0, 4096.0);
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
