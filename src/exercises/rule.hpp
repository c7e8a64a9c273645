// What an exercise such as reduce must compute. Each has a file in rules/, and docs/exercises.md
// shows how to add one.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exercises/sum.hpp"

namespace toy {

struct Rule {
  const char* name;
  const char* purpose;  // for --help
  enum class Input { values, pattern_and_x, a_and_b, picture } input;
  // A counted output has room for as many results as there are nonzeros.
  enum class Output { fixed, counted } output;
  std::function<Expectation(const Operands&)> expect;

  bool uses_pattern() const { return input == Input::pattern_and_x; }
  bool is_counted() const { return output == Output::counted; }
};

// The operation is the one whose rate could limit it.
inline Arithmetic arithmetic_of(const Rule& rule, Type type) {
  return {type, rule.input == Rule::Input::values ? Op::add : Op::fma, 0, rule.name};
}

// A constant of this type makes its rule known.
struct KnownRule {
  explicit KnownRule(const Rule& rule) noexcept;
};

const Rule* find_rule(std::string_view name);  // null if there is none
const Rule& rule_named(std::string_view name);
std::vector<std::string> rule_names();

}  // namespace toy
