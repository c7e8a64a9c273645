// The solution of spmv: every thread takes one nonzero, however long the columns are.

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif
#ifndef MU3  // Threads in a block: a multiple of 32, up to 1024
#define MU3 256
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int block_size = MU3;

__global__ void multiply(Task<Value> task, const int* column_of) {
  const Index k = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const bool has_one = k < task.nonzeros;  // the other threads stay, for the shuffles
  const int column = has_one ? column_of[k] : -1;
  Value sum = has_one ? task.values[k] * task.x[task.row[k]] : 0;

  // A scan within the warp, which adds only what comes from the same column.
  const unsigned lane = threadIdx.x % 32;
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const Value from_left = __shfl_up_sync(0xffffffff, sum, distance);
    const int its_column = __shfl_up_sync(0xffffffff, column, distance);
    if (lane >= distance && its_column == column) sum += from_left;
  }

  // The last lane of a column has the warp's part of its sum. Other warps may have parts too.
  const int next_column = __shfl_down_sync(0xffffffff, column, 1);
  if (has_one && (lane == 31 || next_column != column)) atomicAdd(&task.output[column], sum);
}

struct Plan {
  DeviceArray<int> column_of;  // each nonzero
};

Plan prepare(const Task<Value>& task) {
  std::vector<int> column_of(task.nonzeros);
  for (int column = 0; column < task.columns; ++column) {
    for (int k = task.host_column_start[column]; k < task.host_column_start[column + 1]; ++k)
      column_of[k] = column;
  }
  Plan plan{DeviceArray<int>(column_of.size())};
  CUDA_CHECK(cudaMemcpy(plan.column_of, column_of.data(), column_of.size() * sizeof(int),
                        cudaMemcpyHostToDevice));
  return plan;
}

void launch(const Task<Value>& task, const Plan& plan) {
  CUDA_CHECK(cudaMemsetAsync(task.output, 0, task.columns * sizeof(Value)));
  if (task.nonzeros == 0) return;
  const int blocks = (task.nonzeros - 1) / block_size + 1;
  multiply<<<blocks, block_size>>>(task, plan.column_of);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"spmv", block_size, prepare, launch}; }
