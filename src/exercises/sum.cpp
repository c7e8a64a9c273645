#include "exercises/sum.hpp"

#include <limits>

#include "common/error.hpp"

namespace toy {
namespace {

// In any order, n products and their sum are off by at most n u times the sum of their sizes, where
// u is half a step (Jeannerod and Rump, SIAM J. Matrix Anal. Appl. 34, 2013). The extra term and
// the 1.001 cover this reference's own rounding. A float atomicAdd flushes tiny numbers to zero.
template <typename T>
double slack_of(long double magnitude, Index terms) {
  using Limits = std::numeric_limits<T>;
  const long double slack =
      1.001L * (terms + 1) * (Limits::epsilon() / 2) * magnitude + 2.0L * terms * Limits::min();
  const bool cannot_overflow = magnitude + slack <= Limits::max();
  return cannot_overflow ? static_cast<double>(slack) : std::numeric_limits<double>::infinity();
}

}  // namespace

Expected Sum::expected() const {
  if (factors_ > 2)
    throw InputError("the exercise's rule multiplies three numbers in one term: the most is two");
  if (kind_ == Kind::wraps)
    return {static_cast<double>(static_cast<std::int32_t>(wrapped_)), 0, terms_, last_term_};
  const double slack = kind_ == Kind::exact             ? 0
                       : kind_ == Kind::rounds_to_float ? slack_of<float>(magnitude_, terms_)
                                                        : slack_of<double>(magnitude_, terms_);
  return {static_cast<double>(total_), slack, terms_, last_term_, smallest_term_};
}

// A reference in doubles may be as far off as a GPU's doubles, in the other direction. Sums of
// ints stay below 2^53, so they are exact before they wrap.
Expected sum_from_doubles(Expected sum, double magnitude, const Operands& operands) {
  if (operands.type == Type::int32) {
    sum.value = static_cast<std::int32_t>(static_cast<Index>(sum.value));
  } else if (!operands.sum_exactly) {
    sum.slack = operands.type == Type::float32 ? slack_of<float>(magnitude, sum.terms)
                                               : 2 * slack_of<double>(magnitude, sum.terms);
  }
  return sum;
}

}  // namespace toy
