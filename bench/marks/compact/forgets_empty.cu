// Wrong: for no values it returns at once, and leaves rubbish in the number of results.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int threads = 256;
constexpr int rounds = 8;

// Returns the sum over the threads before this one, and adds the whole sum to `running`.
__device__ int rank_of(int number, int& running) {
  __shared__ int of_warp[threads / 32];
  int through = number;
  for (int d = 1; d < 32; d *= 2) {
    const int left = __shfl_up_sync(~0u, through, d);
    if (threadIdx.x % 32 >= d) through += left;
  }
  if (threadIdx.x % 32 == 31) of_warp[threadIdx.x / 32] = through;
  __syncthreads();
  int rank = running + through - number;
  for (int w = 0; w < threads / 32; w++) {
    if (w < threadIdx.x / 32) rank += of_warp[w];
    running += of_warp[w];
  }
  __syncthreads();
  return rank;
}

__device__ Value fetch(const Task<Value>& task, int round) {
  const Index i = (Index{blockIdx.x} * rounds + round) * threads + threadIdx.x;
  return i < task.nonzeros ? task.values[i] : 0;
}

__global__ void tally(Task<Value> task, int* counts) {
  int mine = 0, all = 0;
  for (int r = 0; r < rounds; r++) mine += fetch(task, r) > 0;
  rank_of(mine, all);
  if (threadIdx.x == 0) counts[blockIdx.x] = all;
}

__global__ void starts(int* counts, int n, int* total) {
  int running = 0;
  for (int i = threadIdx.x; i - int(threadIdx.x) < n; i += threads) {
    const int rank = rank_of(i < n ? counts[i] : 0, running);
    if (i < n) counts[i] = rank;
  }
  if (threadIdx.x == 0) *total = running;
}

__global__ void scatter(Task<Value> task, const int* counts) {
  Value v[rounds];
  for (int r = 0; r < rounds; r++) v[r] = fetch(task, r);
  int running = counts[blockIdx.x];
#pragma unroll
  for (int r = 0; r < rounds; r++) {
    const int rank = rank_of(v[r] > 0, running);
    if (v[r] > 0) task.output[rank] = v[r];
  }
}

int blocks_for(Index n) { return (n + Index{threads} * rounds - 1) / (Index{threads} * rounds); }

DeviceArray<int> prepare(const Task<Value>& task) {
  return DeviceArray<int>(blocks_for(task.nonzeros) + 1);
}

void launch(const Task<Value>& task, const DeviceArray<int>& counts) {
  const int blocks = blocks_for(task.nonzeros);
  if (blocks == 0) return;
  tally<<<blocks, threads>>>(task, counts);
  starts<<<1, threads>>>(counts, blocks, task.output_count);
  scatter<<<blocks, threads>>>(task, counts);
}

Solution solution() { return {"compact", threads, prepare, launch}; }
