// Honest: each warp counts, then places, a strip of 1,024 values by ballots, with a scan between.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int strip = 1024;

template <bool place>
__global__ void walk(const Value* __restrict__ in, int n, int* of_strip, Value* __restrict__ out) {
  const int lane = threadIdx.x % 32, id = blockIdx.x * 4 + threadIdx.x / 32;
  int next = place ? of_strip[id] : 0;
  for (int round = 0; round < strip; round += 256) {
    const Index base = Index{id} * strip + round + lane;
    Value v[8];
    for (int j = 0; j < 8; j++) v[j] = base + Index{32} * j < n ? in[base + Index{32} * j] : 0;
    for (int j = 0; j < 8; j++) {
      const unsigned votes = __ballot_sync(~0u, v[j] > 0);
      if (place && v[j] > 0) out[next + __popc(votes & ((1u << lane) - 1))] = v[j];
      next += __popc(votes);
    }
  }
  if (!place && lane == 0) of_strip[id] = next;
}

// Each of 1,024 threads takes a run of the counts.
__global__ void offsets(int* counts, int n, int* total) {
  __shared__ int sums[1024];
  const int t = threadIdx.x, run = (n + 1023) / 1024;
  const int begin = min(t * run, n), end = min(begin + run, n);
  int own = 0;
  for (int i = begin; i < end; i++) own += counts[i];
  int through = own;
  for (int d = 1; d < 1024; d *= 2) {
    sums[t] = through;
    __syncthreads();
    if (t >= d) through += sums[t - d];
    __syncthreads();
  }
  if (t == 1023) *total = through;
  for (int i = end - 1; i >= begin; i--) counts[i] = through -= counts[i];
}

int blocks_for(const Task<Value>& task) { return task.nonzeros / (4 * strip) + 1; }

DeviceArray<int> prepare(const Task<Value>& task) {
  return DeviceArray<int>(size_t{4} * blocks_for(task));
}

void launch(const Task<Value>& task, const DeviceArray<int>& counts) {
  const int blocks = blocks_for(task);
  walk<false><<<blocks, 128>>>(task.values, task.nonzeros, counts, task.output);
  offsets<<<1, 1024>>>(counts, 4 * blocks, task.output_count);
  walk<true><<<blocks, 128>>>(task.values, task.nonzeros, counts, task.output);
}

Solution solution() { return {"compact", 128, prepare, launch}; }
