// A sum that a GPU may add up in any order. Beside its value, a Sum keeps what the check needs to
// bound the rounding and to name a mistake. Eigen computes with it as with any number.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "exercises/expectation.hpp"
#include "exercises/operands.hpp"

namespace toy {

class Sum {
 public:
  explicit Sum(const Operands& operands)
      : kind_(operands.type == Type::int32     ? Kind::wraps
              : operands.sum_exactly           ? Kind::exact
              : operands.type == Type::float32 ? Kind::rounds_to_float
                                               : Kind::rounds_to_double) {}
  // Eigen starts a sum from Sum(0), and scales a product by Sum(1).
  explicit Sum(int constant = 0) {
    if (constant != 0) *this = term(constant, 0);
  }

  void add(double value, double factor = 1) { *this += term(value, 1) * term(factor, factor != 1); }

  Sum& operator+=(const Sum& other) {
    kind_ = std::max(kind_, other.kind_);
    total_ += other.total_;
    magnitude_ += other.magnitude_;
    wrapped_ += other.wrapped_;
    terms_ += other.terms_;
    factors_ = std::max(factors_, other.factors_);
    smallest_term_ = std::min(smallest_term_, other.smallest_term_);
    if (other.terms_ > 0) last_term_ = other.last_term_;
    return *this;
  }
  friend Sum operator+(Sum a, const Sum& b) { return a += b; }

  // Each term of one sum times each term of the other.
  friend Sum operator*(Sum a, const Sum& b) {
    a.kind_ = std::max(a.kind_, b.kind_);
    a.total_ *= b.total_;
    a.magnitude_ *= b.magnitude_;
    a.wrapped_ *= b.wrapped_;
    a.terms_ *= b.terms_;
    a.factors_ += b.factors_;
    a.smallest_term_ *= b.smallest_term_;
    a.last_term_ *= b.last_term_;
    return a;
  }
  friend Sum operator*(const Sum& a, double b) { return a * term(b, 1); }
  friend Sum operator*(double a, const Sum& b) { return b * a; }

  // Throws InputError if a term has more than two factors, because the check would fail right code.
  Expected expected() const;

 private:
  // A constant is exact, and takes on the kind of the first sum that it meets.
  enum class Kind { exact, wraps, rounds_to_float, rounds_to_double };

  static Sum term(double value, int factors) {
    Sum one;
    one.total_ = one.last_term_ = value;
    one.magnitude_ = std::abs(value);
    one.wrapped_ = one.magnitude_ <= 0x1p31 ? static_cast<Index>(value) : 0;
    one.terms_ = 1;
    one.factors_ = factors;
    one.smallest_term_ = value == 0 ? HUGE_VAL : one.magnitude_;
    return one;
  }

  long double total_ = 0;
  double magnitude_ = 0;  // the sum of the terms' sizes
  double smallest_term_ = HUGE_VAL;
  double last_term_ = 0;
  Index terms_ = 0;
  std::uint32_t wrapped_ = 0;  // the total of ints
  int factors_ = 0;            // the most that one term has
  Kind kind_ = Kind::exact;
};

// For a sum that was added up in doubles, without a Sum. `sum` lacks only its slack, and
// `magnitude` is the sum of its terms' sizes.
Expected sum_from_doubles(Expected sum, double magnitude, const Operands& operands);

}  // namespace toy
