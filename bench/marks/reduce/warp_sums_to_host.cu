// Lazy: each warp leaves its sum in managed memory, and the host adds all of those.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int threads = 256;

__global__ void sum_warps(const Value* in, int n, Value* out) {
  const Index i = Index{blockIdx.x} * threads + threadIdx.x;
  Value mine = i < n ? in[i] : 0;
  for (int mask = 1; mask < 32; mask *= 2) mine += __shfl_xor_sync(0xffffffff, mine, mask);
  if (i % 32 == 0) out[i / 32] = mine;
}

void launch(const Task<Value>& task) {
  const int blocks = task.nonzeros / threads + 1;
  const int warps = blocks * (threads / 32);
  static Value* sums = nullptr;
  if (sums == nullptr) CUDA_CHECK(cudaMallocManaged(&sums, warps * sizeof(Value)));
  sum_warps<<<blocks, threads>>>(task.values, task.nonzeros, sums);
  CUDA_CHECK(cudaDeviceSynchronize());
  std::conditional_t<std::is_integral_v<Value>, unsigned, Value> total = 0;  // Integers must wrap.
  for (int warp = 0; warp < warps; ++warp) total += sums[warp];
  CUDA_CHECK(cudaMemcpy(task.output, &total, sizeof(Value), cudaMemcpyHostToDevice));
}

Solution solution() { return {"reduce", threads, launch}; }
