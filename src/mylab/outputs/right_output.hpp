// What an output file must hold, for the game or for an exercise.
#pragma once

#include <optional>

#include "exercises/rule.hpp"
#include "reference/reference.hpp"
#include "reference/verdict.hpp"

namespace toy::mylab {

// What an output's title says was computed.
std::optional<Arithmetic> titled_arithmetic(const Matrix& output);

class RightOutput {
 public:
  // `input` outlives this. An exercise's results are always covered whole.
  RightOutput(const Matrix& input, const Arithmetic& arithmetic, Coverage coverage);

  const Arithmetic& arithmetic() const { return arithmetic_; }
  Verdict check(const Matrix& output, std::uint64_t allowed_ulps) const;

 private:
  const Matrix& input_;
  Arithmetic arithmetic_;
  Reference of_game_;
  Expectation of_exercise_;
};

}  // namespace toy::mylab
