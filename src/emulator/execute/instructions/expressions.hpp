// What an operand is made of, as far as the instructions that write its registers show.
#pragma once

#include "data_flow.hpp"

namespace emulator {

class Expressions {
 public:
  explicit Expressions(const DataFlow& flow) : flow_(flow) {}

  // What has been moved into the operand, or else the operand itself.
  const ptx::Operand& origin_of(const ptx::Operand& operand) const;
  // nvcc often computes one address twice, in two registers.
  bool are_equal(const ptx::Operand& one, const ptx::Operand& other, int depth = 0) const;
  // The registers that can give the operand another value in each round of a loop.
  std::set<std::size_t> varying_parts(const ptx::Operand& operand) const;
  // Whether all threads of a block surely have the same value.
  bool is_uniform(const ptx::Operand& operand, int depth = 0) const;

 private:
  // None unless the operand is a register that a single instruction writes.
  const ptx::Instruction* writer_of(const ptx::Operand& operand) const;

  const DataFlow& flow_;
};

}  // namespace emulator
