// Wrong: a block for each column keeps its length in 16 bits, so lengths above 65,535 fail.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int threads = 128;

__global__ void column_dot(Task<Value> task) {
  __shared__ Value of_warp[threads / 32];
  const int first = task.column_start[blockIdx.x];
  const unsigned short length = task.column_start[blockIdx.x + 1] - first;
  Value dot = 0;
  for (int i = threadIdx.x; i < length; i += threads) {
    dot += task.values[first + i] * task.x[task.row[first + i]];
  }
  for (int d = 16; d > 0; d >>= 1) dot += __shfl_xor_sync(~0u, dot, d);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = dot;
  __syncthreads();
  if (threadIdx.x == 0) task.output[blockIdx.x] = of_warp[0] + of_warp[1] + of_warp[2] + of_warp[3];
}

void launch(const Task<Value>& task) {
  if (task.columns > 0) column_dot<<<task.columns, threads>>>(task);
}

Solution solution() { return {"spmv", threads, launch}; }
