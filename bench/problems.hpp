// An exercise's input on the device, with the output that it must give. The values are 1 and 2 of
// either sign, so that a sum is exact in any order, and one lost entry changes it.
#pragma once

#include <string>
#include <vector>

#include "device/handles.hpp"
#include "gpu/task.hpp"
#include "matrix/matrix.hpp"

namespace toy::bench {

struct Problem {
  std::string exercise;
  Type type;
  std::any task{};
  char* output = nullptr;
  int* output_count = nullptr;
  Index bytes_moved = 0;  // if each input is read once, and each output written once
  Index output_bytes = 0;
  const char* expected = nullptr;  // on the device
  int expected_count = -1;         // of an exercise that counts its results

  // What the pointers above point to.
  std::vector<DeviceArray<char>> on_device{};
  std::vector<int> column_start{};
  std::vector<int> row{};
  std::vector<float> weights{};
};

Problem reduce_problem(Type type, int count);
Problem compact_problem(Type type, int count, int percent_kept);
Problem spmv_problem(Type type, const Matrix& matrix);
// These two are of floats.
Problem blur_problem(int width, int height, int channels);
Problem matmul_problem(int rows, int inner, int columns);

void spoil_output(const Problem& problem);
bool output_is_right(const Problem& problem);

}  // namespace toy::bench
