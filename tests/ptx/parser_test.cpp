// From the text of PTX to a typed program.
#include <gtest/gtest.h>

#include "emulator/ptx/program.hpp"

namespace toy::test {
namespace {

namespace ptx = emulator::ptx;

ptx::Function kernel_with(const std::string& body) {
  return ptx::parse(".version 8.0 .target sm_90 .address_size 64 .entry k() {" + body + "}")
      .functions.at(0);
}

TEST(PtxParser, GivesARegisterInBracesAScopeOfItsOwn) {
  const ptx::Function kernel = kernel_with(
      ".reg .b32 x; mov.b32 x, 1; { .reg .f64 x; mov.f64 x, 0d3FF0000000000000; } mov.b32 x, -2;");
  const auto target = [&](int number) { return kernel.instructions.at(number).operands.at(0); };
  EXPECT_EQ(target(0).index, target(2).index);
  EXPECT_EQ(kernel.registers.at(target(0).index).bits, 32);
  EXPECT_TRUE(kernel.registers.at(target(1).index).is_real());
  EXPECT_EQ(kernel.instructions[1].operands.at(1).value, 0x3FF0000000000000U);
  EXPECT_EQ(kernel.instructions[2].operands.at(1).value, ~std::uint64_t{1});
}

TEST(PtxParser, ReadsInitialValuesAndTheAddressesAmongThem) {
  const ptx::Program program = ptx::parse(
      ".global .align 2 .u16 table[4] = {1, 0x0203};"
      ".global .align 8 .u64 second = generic(table) + 2;");
  ASSERT_EQ(program.variables.size(), 2U);
  EXPECT_EQ(program.variables[0].bytes, 8U);
  EXPECT_EQ(program.variables[0].initial_bytes, std::string("\1\0\3\2", 4));
  const ptx::Operand target = program.variables[1].relocations.at(0).target;
  EXPECT_EQ(target.kind, ptx::Operand::variable);
  EXPECT_EQ(target.index, 0U);
  EXPECT_EQ(target.value, 2U);
}

TEST(PtxParser, KeepsAnInstructionWhoseOperandsItCannotRead) {
  const ptx::Function kernel = kernel_with(".reg .b32 x; future.b32 x, <<x>>; ret;");
  ASSERT_EQ(kernel.instructions.size(), 2U);
  EXPECT_TRUE(kernel.instructions[0].has_unknown_operand);
  EXPECT_FALSE(kernel.instructions[1].has_unknown_operand);
}

TEST(PtxParser, RefusesBrokenText) {
  for (const char* text : {".entry k() { ret;", ".global .u32;", ".global .u33 x;",
                           ".global .u8 x[2] = {1, 2;", ".global .u64 x = generic(unknown);"})
    EXPECT_THROW(ptx::parse(text), ptx::SyntaxError) << text;
}

}  // namespace
}  // namespace toy::test
