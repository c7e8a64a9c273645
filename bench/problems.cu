#include <algorithm>
#include <iterator>
#include <numeric>

#include "common/parallel.hpp"
#include "common/random.hpp"
#include "problems.hpp"

namespace toy::bench {
namespace {

using Small = std::vector<signed char>;

Small small_numbers(Index count, std::uint64_t seed) {
  constexpr signed char choices[] = {-2, -1, 1, 2};
  Small numbers(count);
  parallel_for(count, 1 << 20, [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) numbers[k] = choices[random_at(seed, k) % 4];
  });
  return numbers;
}

char* allocate(Problem& problem, Index bytes) { return problem.on_device.emplace_back(bytes); }

template <typename T>
const T* upload(Problem& problem, const std::vector<T>& items) {
  const Index bytes = items.size() * sizeof(T);
  char* copy = allocate(problem, bytes);
  CUDA_CHECK(cudaMemcpy(copy, items.data(), bytes, cudaMemcpyHostToDevice));
  problem.bytes_moved += bytes;
  return reinterpret_cast<const T*>(copy);
}

template <typename Numbers>
const char* upload_as_values(Problem& problem, const Numbers& numbers) {
  return with_type(problem.type, [&](auto zero) {
    const std::vector<decltype(zero)> values(numbers.begin(), numbers.end());
    return reinterpret_cast<const char*>(upload(problem, values));
  });
}

template <typename Numbers>
Problem problem_of(const char* exercise, Type type, const Small& values, const Numbers& expected) {
  Problem problem{exercise, type};
  problem.task.nonzeros = static_cast<int>(values.size());
  problem.task.values = upload_as_values(problem, values);
  problem.expected = upload_as_values(problem, expected);
  problem.output_bytes = expected.size() * bytes_per_value(type);
  problem.task.output = allocate(problem, problem.output_bytes);
  problem.task.output_count = reinterpret_cast<int*>(allocate(problem, sizeof(int)));
  return problem;
}

// On the device, because the largest outputs would take a hundred laps to reach the host.
template <typename T>
__global__ void find_difference(const T* found, const T* expected, Index count, int* differs) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count && !(found[i] == expected[i])) atomicExch(differs, 1);
}

int read_int(const int* on_device) {
  int number = 0;
  CUDA_CHECK(cudaMemcpy(&number, on_device, sizeof number, cudaMemcpyDeviceToHost));
  return number;
}

}  // namespace

Problem reduce_problem(Type type, int count) {
  const Small values = small_numbers(count, 1);
  return problem_of("reduce", type, values,
                    std::vector{std::accumulate(values.begin(), values.end(), 0)});
}

Problem compact_problem(Type type, int count) {
  const Small values = small_numbers(count, 1);
  Small kept;
  std::copy_if(values.begin(), values.end(), std::back_inserter(kept),
               [](signed char value) { return value > 0; });
  Problem problem = problem_of("compact", type, values, kept);
  problem.expected_count = static_cast<int>(kept.size());
  return problem;
}

Problem spmv_problem(Type type, const Matrix& matrix) {
  const Small values = small_numbers(matrix.nonzeros(), 1);
  const Small x = small_numbers(matrix.rows(), 2);
  const Index* start = matrix.column_start();
  std::vector<int> y(matrix.columns());
  parallel_for(matrix.columns(), 64, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      for (Index k = start[j]; k < start[j + 1]; ++k) y[j] += values[k] * x[matrix.row_of()[k]];
    }
  });

  Problem problem = problem_of("spmv", type, values, y);
  problem.column_start.assign(start, start + matrix.columns() + 1);
  problem.row.assign(matrix.row_of(), matrix.row_of() + matrix.nonzeros());
  AnyTask& task = problem.task;
  task.rows = static_cast<int>(matrix.rows());
  task.columns = static_cast<int>(matrix.columns());
  task.column_start = upload(problem, problem.column_start);
  task.row = upload(problem, problem.row);
  task.x = upload_as_values(problem, x);
  task.host_column_start = problem.column_start.data();
  task.host_row = problem.row.data();
  return problem;
}

void spoil_output(const Problem& problem) {
  CUDA_CHECK(cudaMemset(problem.task.output, 0x7F, problem.output_bytes));
  CUDA_CHECK(cudaMemset(problem.task.output_count, 0x7F, sizeof(int)));
}

bool output_is_right(const Problem& problem) {
  int* flag = problem.task.output_count;  // free for this once it has been read
  if (problem.expected_count >= 0 && read_int(flag) != problem.expected_count) return false;
  CUDA_CHECK(cudaMemset(flag, 0, sizeof(int)));
  with_type(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const Index count = problem.output_bytes / sizeof(T);
    find_difference<<<count / 256 + 1, 256>>>(reinterpret_cast<const T*>(problem.task.output),
                                              reinterpret_cast<const T*>(problem.expected), count,
                                              flag);
  });
  CUDA_CHECK(cudaGetLastError());
  return read_int(flag) == 0;
}

}  // namespace toy::bench
