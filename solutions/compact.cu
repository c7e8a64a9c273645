// The solution of compact: count what each block keeps, scan the counts, then place the values.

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
constexpr int passes = 8;
constexpr int values_per_block = block_size * passes;

// Lane i gets the sum of the numbers of lanes 0 to i.
__device__ int warp_scan(int number) {
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const int from_left = __shfl_up_sync(0xffffffff, number, distance);
    if (threadIdx.x % 32 >= distance) number += from_left;
  }
  return number;
}

struct Scanned {
  int before;  // the sum of the numbers of the threads before this one
  int total;
};

// Every thread of the block must call it.
__device__ Scanned block_scan(int number) {
  __shared__ int of_warp[32];
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  const int in_warp = warp_scan(number);
  if (lane == 31) of_warp[warp] = in_warp;
  __syncthreads();
  if (warp == 0) of_warp[lane] = warp_scan(lane < block_size / 32 ? of_warp[lane] : 0);
  __syncthreads();
  const Scanned scanned{(warp > 0 ? of_warp[warp - 1] : 0) + in_warp - number, of_warp[31]};
  __syncthreads();  // the next call overwrites of_warp
  return scanned;
}

// This thread's value in a pass. Past the end it is 0, which is not kept.
__device__ Value value_in(int pass, const Value* values, int count) {
  const Index i = Index{blockIdx.x} * values_per_block + Index{pass} * block_size + threadIdx.x;
  return i < count ? values[i] : 0;
}

__global__ void count_positive(const Value* values, int count, int* of_block) {
  int mine = 0;
#pragma unroll
  for (int pass = 0; pass < passes; ++pass) mine += value_in(pass, values, count) > 0 ? 1 : 0;
  const int total = block_scan(mine).total;
  if (threadIdx.x == 0) of_block[blockIdx.x] = total;
}

// One block turns each block's count into the place of its first value.
__global__ void scan_counts(int* of_block, int blocks, int* kept_count) {
  int so_far = 0;
  for (int first = 0; first < blocks; first += block_size) {
    const int i = first + static_cast<int>(threadIdx.x);
    const Scanned scanned = block_scan(i < blocks ? of_block[i] : 0);
    if (i < blocks) of_block[i] = so_far + scanned.before;
    so_far += scanned.total;
  }
  if (threadIdx.x == 0) *kept_count = so_far;
}

__global__ void keep_positive(const Value* values, int count, const int* of_block, Value* kept) {
  Value mine[passes];
#pragma unroll
  for (int pass = 0; pass < passes; ++pass) mine[pass] = value_in(pass, values, count);

  int so_far = of_block[blockIdx.x];
#pragma unroll
  for (const Value value : mine) {
    const Scanned scanned = block_scan(value > 0 ? 1 : 0);
    if (value > 0) kept[so_far + scanned.before] = value;
    so_far += scanned.total;
  }
}

struct Plan {
  int blocks;
  DeviceArray<int> of_block;
};

Plan prepare(const Task<Value>& task) {
  const int blocks = task.nonzeros / values_per_block + 1;  // never 0, which no launch may have
  return {blocks, DeviceArray<int>(blocks)};
}

void launch(const Task<Value>& task, const Plan& plan) {
  count_positive<<<plan.blocks, block_size>>>(task.values, task.nonzeros, plan.of_block);
  scan_counts<<<1, block_size>>>(plan.of_block, plan.blocks, task.output_count);
  keep_positive<<<plan.blocks, block_size>>>(task.values, task.nonzeros, plan.of_block,
                                             task.output);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"compact", block_size, prepare, launch}; }
