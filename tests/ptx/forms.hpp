// The differential test tries each form of each PTX instruction on the same operands here and on a
// GPU. This file makes the forms, their kernels and their operands.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace toy::test {

// `code` computes the register r from the registers a, b, c and d. It may use `cell`, the address
// of 16 bytes of global memory that belong to its thread, and `tile`, the same in shared memory.
struct Form {
  std::string code;
  std::string result_type;
  std::vector<std::string> operand_types;
};

// The forms whose results a GPU defines bit for bit.
std::vector<Form> exact_forms();

constexpr int threads_of_a_form = 2048;
constexpr int block_size_of_a_form = 256;

// A module with the kernel `form`. Its one parameter points to a Row for each thread.
std::string module_for(const Form& form);

struct alignas(16) Row {
  std::uint64_t cell[2];
  std::uint64_t operands[4];
  std::uint64_t result;
};

// The first half has pairs of edge values, and the second half has random values from a seed.
std::vector<Row> rows_for(const Form& form);

std::string digest_of_results(const std::vector<Row>& rows);

}  // namespace toy::test
