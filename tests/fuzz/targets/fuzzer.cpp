// A libFuzzer target for the parser that PARSER names. Any input must be refused with an
// InputError, or give a matrix that keeps the promises of matrix.hpp. PTX must be refused with a
// SyntaxError, or give a program whose operands name only what it has.
#include <cstdint>
#include <cstdlib>

#include "common/error.hpp"
#include "emulator/ptx/program.hpp"
#include "matrix/fortran_format.hpp"
#include "matrix/recipe.hpp"
#include "support/matrices.hpp"

namespace {

void require_sound(const toy::Matrix& matrix) {
  for (toy::Index j = 0; j < matrix.columns(); ++j) {
    toy::Index previous = -1;
    for (toy::Index k = matrix.column_start()[j]; k < matrix.column_start()[j + 1]; ++k) {
      const toy::Index row = matrix.entries.row.at(k);
      if (row <= previous || row >= matrix.rows()) std::abort();
      previous = row;
    }
  }
}

// A start that the fuzzer need not discover leads each target into its own parser.
[[maybe_unused]] void harwell_boeing(const std::string& text) {
  require_sound(toy::test::parse_text("title\n1 1 1 1\n" + text, 1e6));
}
[[maybe_unused]] void matrix_market(const std::string& text) {
  require_sound(toy::test::parse_text("%%MatrixMarket " + text, 1e6));
}
[[maybe_unused]] void any_file(const std::string& text) {
  require_sound(toy::test::parse_text(text, 1e6));
}
[[maybe_unused]] void fortran_format(const std::string& text) {
  toy::parse_format("(" + text + ")");
}

[[maybe_unused]] void recipe(const std::string& text) {
  const toy::Recipe parsed = toy::parse_recipe(text);
  if (parsed.columns > 2000 || parsed.nonzeros > 100'000) return;
  const toy::Matrix matrix = toy::generate(parsed);
  require_sound(matrix);
  if (matrix.nonzeros() != parsed.nonzeros) std::abort();
}

void require_sound(const emulator::ptx::Operand& operand, const emulator::ptx::Function& function,
                   const emulator::ptx::Program& program) {
  using emulator::ptx::Operand;
  const std::size_t count = operand.kind == Operand::reg        ? function.registers.size()
                            : operand.kind == Operand::label    ? function.labels.size()
                            : operand.kind == Operand::variable ? program.variables.size()
                            : operand.kind == Operand::function ? program.functions.size()
                                                                : SIZE_MAX;
  if (operand.index >= count || (operand.kind == Operand::address && operand.items.size() != 1))
    std::abort();
  for (const Operand& item : operand.items) require_sound(item, function, program);
}

[[maybe_unused]] void ptx(const std::string& text) {
  const emulator::ptx::Program program = emulator::ptx::parse(text);
  for (const emulator::ptx::Function& function : program.functions) {
    for (const emulator::ptx::Instruction& instruction : function.instructions) {
      if (instruction.location >= static_cast<int>(program.locations.size())) std::abort();
      if (instruction.guard) require_sound(*instruction.guard, function, program);
      for (const auto& operand : instruction.operands) require_sound(operand, function, program);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    PARSER(std::string(data, data + size));
  } catch (const toy::InputError&) {
    // A refusal is a right answer.
  } catch (const emulator::ptx::SyntaxError&) {
    // So is this one.
  }
  return 0;
}
