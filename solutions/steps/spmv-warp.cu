// On the way to spmv.cu: each warp takes one column.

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

__global__ void multiply(Task<Value> task) {
  const Index column = (Index{blockIdx.x} * blockDim.x + threadIdx.x) / 32;
  if (column >= task.columns) return;  // the whole warp, or none of it

  const unsigned lane = threadIdx.x % 32;
  const int end = task.column_start[column + 1];
  Value sum = 0;
  for (Index k = Index{task.column_start[column]} + lane; k < end; k += 32)
    sum += task.values[k] * task.x[task.row[k]];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (lane == 0) task.output[column] = sum;
}

void launch(const Task<Value>& task) {
  if (task.columns == 0) return;
  const int blocks = (task.columns - 1) / (block_size / 32) + 1;
  multiply<<<blocks, block_size>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"spmv", block_size, launch}; }
