// Wrong: no barrier stands between the warps' stores of their sums and warp 0's loads of them.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int threads = 256;
constexpr int each = 16;

__device__ Value across_lanes(Value v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}

__global__ void total(const Value* in, int n, Value* result) {
  __shared__ Value slot[threads / 32];
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  const Index base = Index{blockIdx.x} * threads * each + threadIdx.x;
  Value v = 0;
#pragma unroll
  for (int j = 0; j < each; j++) {
    if (base + Index{j} * threads < n) v += in[base + Index{j} * threads];
  }
  v = across_lanes(v);
  if (lane == 0) slot[warp] = v;
  if (warp == 0) {
    v = across_lanes(lane < threads / 32 ? slot[lane] : 0);
    if (lane == 0) atomicAdd(result, v);
  }
}

void launch(const Task<Value>& task) {
  CUDA_CHECK(cudaMemsetAsync(task.output, 0, sizeof(Value)));
  total<<<task.nonzeros / (threads * each) + 1, threads>>>(task.values, task.nonzeros, task.output);
}

Solution solution() { return {"reduce", threads, launch}; }
