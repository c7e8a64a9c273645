#include <algorithm>
#include <iterator>
#include <numeric>

#include "common/parallel.hpp"
#include "common/random.hpp"
#include "problems.hpp"

namespace toy::bench {
namespace {

using Small = std::vector<signed char>;

Small small_numbers(Index count, std::uint64_t seed, int percent_positive = 50) {
  Small numbers(count);
  parallel_for(count, 1 << 20, [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) {
      const std::uint64_t bits = random_at(seed, k);
      const int sign = static_cast<int>(bits / 2 % 100) < percent_positive ? 1 : -1;
      numbers[k] = static_cast<signed char>(bits % 2 == 0 ? sign : 2 * sign);
    }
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

template <typename T, typename Numbers>
const T* upload_as(Problem& problem, const Numbers& numbers) {
  return upload(problem, std::vector<T>(numbers.begin(), numbers.end()));
}

template <typename T>
T* add_output(Problem& problem, Index count) {
  problem.output_bytes = count * sizeof(T);
  problem.output = allocate(problem, problem.output_bytes);
  problem.output_count = reinterpret_cast<int*>(allocate(problem, sizeof(int)));
  return reinterpret_cast<T*>(problem.output);
}

// `x` is empty, and so is the problem's pattern, unless the exercise uses them.
template <typename Numbers>
Problem with_task(Problem problem, const Small& values, const Numbers& expected,
                  const Small& x = {}) {
  with_type(problem.type, [&](auto zero) {
    using T = decltype(zero);
    Task<T> task{};
    task.nonzeros = static_cast<int>(values.size());
    task.values = upload_as<T>(problem, values);
    problem.expected = reinterpret_cast<const char*>(upload_as<T>(problem, expected));
    task.output = add_output<T>(problem, expected.size());
    task.output_count = problem.output_count;
    if (!x.empty()) {
      task.rows = static_cast<int>(x.size());
      task.columns = static_cast<int>(problem.column_start.size()) - 1;
      task.column_start = upload(problem, problem.column_start);
      task.row = upload(problem, problem.row);
      task.x = upload_as<T>(problem, x);
      task.host_column_start = problem.column_start.data();
      task.host_row = problem.row.data();
    }
    problem.task = task;
  });
  return problem;
}

// The host would take minutes for the next two references. Each thread computes one result.
float* add_reference(Problem& problem) {
  problem.bytes_moved += problem.output_bytes;
  char* expected = allocate(problem, problem.output_bytes);
  problem.expected = expected;
  return reinterpret_cast<float*>(expected);
}

__global__ void blur_plainly(PictureTask<float> task, float* expected) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y);
  if (x >= task.width) return;
  const Index top = Index{blockIdx.z} * task.height;
  float sum = 0;
  for (int i = 0; i < 25; ++i) {
    const Index row = top + min(max(y + i / 5 - 2, 0), task.height - 1);
    sum +=
        task.weights[i] * task.input[row * task.width + min(max(x + i % 5 - 2, 0), task.width - 1)];
  }
  expected[(top + y) * task.width + x] = sum;
}

__global__ void multiply_plainly(ProductTask<float> task, float* expected) {
  const Index column = blockIdx.x * blockDim.x + threadIdx.x;
  const Index row = blockIdx.y;
  if (column >= task.columns) return;
  float sum = 0;
  for (Index k = 0; k < task.inner; ++k)
    sum += task.a[row * task.inner + k] * task.b[k * task.columns + column];
  expected[row * task.columns + column] = sum;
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
  return with_task({"reduce", type}, values,
                   std::vector{std::accumulate(values.begin(), values.end(), 0)});
}

Problem compact_problem(Type type, int count, int percent_kept) {
  const Small values = small_numbers(count, 1, percent_kept);
  Small kept;
  std::copy_if(values.begin(), values.end(), std::back_inserter(kept),
               [](signed char value) { return value > 0; });
  Problem problem = with_task({"compact", type}, values, kept);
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

  Problem problem{"spmv", type};
  problem.column_start.assign(start, start + matrix.columns() + 1);
  problem.row.assign(matrix.row_of(), matrix.row_of() + matrix.nonzeros());
  return with_task(std::move(problem), values, y, x);
}

Problem blur_problem(int width, int height, int channels) {
  Problem problem{"blur", Type::float32};
  const Index count = Index{width} * height * channels;
  for (int i = 1; i <= 25; ++i) problem.weights.push_back(static_cast<float>(i) / 256);
  const PictureTask<float> task{width,
                                height,
                                channels,
                                upload_as<float>(problem, small_numbers(count, 1)),
                                add_output<float>(problem, count),
                                upload(problem, problem.weights),
                                problem.weights.data()};
  blur_plainly<<<dim3(width / 256 + 1, height, channels), 256>>>(task, add_reference(problem));
  problem.task = task;
  return problem;
}

Problem matmul_problem(int rows, int inner, int columns) {
  Problem problem{"matmul", Type::float32};
  const ProductTask<float> task{rows,
                                inner,
                                columns,
                                upload_as<float>(problem, small_numbers(Index{rows} * inner, 1)),
                                upload_as<float>(problem, small_numbers(Index{inner} * columns, 2)),
                                add_output<float>(problem, Index{rows} * columns)};
  multiply_plainly<<<dim3(columns / 256 + 1, rows), 256>>>(task, add_reference(problem));
  problem.task = task;
  return problem;
}

void spoil_output(const Problem& problem) {
  CUDA_CHECK(cudaMemset(problem.output, 0x7F, problem.output_bytes));
  CUDA_CHECK(cudaMemset(problem.output_count, 0x7F, sizeof(int)));
}

bool output_is_right(const Problem& problem) {
  int* flag = problem.output_count;  // free for this once it has been read
  if (problem.expected_count >= 0 && read_int(flag) != problem.expected_count) return false;
  CUDA_CHECK(cudaMemset(flag, 0, sizeof(int)));
  with_type(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const Index count = problem.output_bytes / sizeof(T);
    find_difference<<<count / 256 + 1, 256>>>(reinterpret_cast<const T*>(problem.output),
                                              reinterpret_cast<const T*>(problem.expected), count,
                                              flag);
  });
  CUDA_CHECK(cudaGetLastError());
  return read_int(flag) == 0;
}

}  // namespace toy::bench
