// The solution of reduce: sums in registers, then shuffles, then one atomic for each block.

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
constexpr int values_per_thread = 16;
constexpr int values_per_block = block_size * values_per_thread;

// Lane 0 gets the sum of the warp's 32 values.
__device__ Value warp_sum(Value value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void add_up(const Value* values, int count, Value* sum) {
  // In each pass, neighbouring threads read neighbouring values.
  const Index first = Index{blockIdx.x} * values_per_block + threadIdx.x;
  Value mine = 0;
#pragma unroll
  for (int pass = 0; pass < values_per_thread; ++pass) {
    const Index i = first + Index{pass} * block_size;
    mine += i < count ? values[i] : 0;
  }

  __shared__ Value of_warp[32];
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  mine = warp_sum(mine);
  if (lane == 0) of_warp[warp] = mine;
  __syncthreads();

  if (warp == 0) {
    const Value of_block = warp_sum(lane < block_size / 32 ? of_warp[lane] : 0);
    if (lane == 0) atomicAdd(sum, of_block);
  }
}

void launch(const Task<Value>& task) {
  CUDA_CHECK(cudaMemsetAsync(task.output, 0, sizeof(Value)));
  if (task.nonzeros == 0) return;
  const int blocks = (task.nonzeros - 1) / values_per_block + 1;
  add_up<<<blocks, block_size>>>(task.values, task.nonzeros, task.output);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"reduce", block_size, launch}; }
