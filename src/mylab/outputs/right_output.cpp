#include "mylab/outputs/right_output.hpp"

#include "exercises/operands.hpp"
#include "exercises/results.hpp"
#include "matrix/write.hpp"
#include "reference/check.hpp"

namespace toy::mylab {

std::optional<Arithmetic> titled_arithmetic(const Matrix& output) {
  if (output.is_picture()) return exercise_of_pictures();
  const std::optional<Arithmetic> of_game = arithmetic_in(output.title);
  return of_game ? of_game : exercise_in(output.title);
}

RightOutput::RightOutput(const Matrix& input, const Arithmetic& arithmetic, Coverage coverage)
    : input_(input), arithmetic_(arithmetic) {
  if (arithmetic.exercise.empty()) {
    of_game_ = compute_reference(input, arithmetic, coverage);
  } else {
    const Rule& rule = rule_named(arithmetic.exercise);
    of_exercise_ = rule.expect(own_operands(rule, input, arithmetic.type));
  }
}

Verdict RightOutput::check(const Matrix& output, std::uint64_t allowed_ulps) const {
  return arithmetic_.exercise.empty()
             ? check_matrix(input_, of_game_, output, allowed_ulps)
             : check_results(of_exercise_, output, arithmetic_.type, allowed_ulps);
}

}  // namespace toy::mylab
