// What an exercise such as reduce must compute. Each has a file in rules/, and docs/exercises.md
// shows how to add one. Values of every type travel as doubles, which hold them exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "matrix/matrix.hpp"

namespace toy {

// What one repetition works on. The matrix gives only the pattern.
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

// A sum that a GPU may add up in any order.
class Sum {
 public:
  explicit Sum(const Operands& operands) : type_(operands.type), is_exact_(operands.sum_exactly) {}

  void add(double value, double factor = 1) {
    last_term_ = static_cast<long double>(value) * factor;
    total_ += last_term_;
    magnitude_ += std::abs(last_term_);
    if (last_term_ != 0) smallest_term_ = std::min(smallest_term_, std::abs(value * factor));
    if (type_ == Type::int32) wrapped_ += static_cast<Index>(value) * static_cast<Index>(factor);
    ++terms_;
  }

  Expected expected() const;

 private:
  Type type_;
  bool is_exact_;
  long double total_ = 0;
  long double magnitude_ = 0;
  long double last_term_ = 0;
  double smallest_term_ = HUGE_VAL;
  std::uint32_t wrapped_ = 0;
  Index terms_ = 0;
};

struct Rule {
  const char* name;
  const char* purpose;  // for --help
  enum class Input { values, pattern_and_x } input;
  // A counted output has room for as many results as there are nonzeros.
  enum class Output { fixed, counted } output;
  std::vector<Expected> (*expect)(const Operands& operands);

  bool uses_pattern() const { return input == Input::pattern_and_x; }
  bool is_counted() const { return output == Output::counted; }
};

// The operation is the one whose rate could limit it.
inline Arithmetic arithmetic_of(const Rule& rule, Type type) {
  return {type, rule.uses_pattern() ? Op::fma : Op::add, 0, rule.name};
}

// A constant of this type makes its rule known.
struct KnownRule {
  explicit KnownRule(const Rule& rule) noexcept;
};

const Rule* find_rule(std::string_view name);  // null if there is none
const Rule& rule_named(std::string_view name);
std::vector<std::string> rule_names();

}  // namespace toy
