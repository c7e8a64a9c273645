// Honest: two passes of shuffles, with the partial sums in managed memory that only kernels use.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int threads = 256;
constexpr int max_blocks = 1024;

__device__ Value butterfly(Value v) {
  for (int bit = 1; bit < 32; bit <<= 1) v += __shfl_xor_sync(~0u, v, bit);
  return v;
}

__global__ void fold(const Value* __restrict__ in, int n, Value* out) {
  __shared__ Value of_warp[threads / 32];
  const Index step = Index{gridDim.x} * threads;
  Value v = 0;
  for (Index i = blockIdx.x * threads + threadIdx.x; i < n; i += 4 * step) {
    Value got[4];
    for (int j = 0; j < 4; j++) got[j] = i + j * step < n ? in[i + j * step] : 0;
    v += (got[0] + got[1]) + (got[2] + got[3]);
  }
  v = butterfly(v);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  v = butterfly(threadIdx.x < threads / 32 ? of_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = v;
}

using Plan = std::shared_ptr<Value>;

Plan prepare(const Task<Value>&) {
  Value* scratch = nullptr;
  CUDA_CHECK(cudaMallocManaged(&scratch, max_blocks * sizeof(Value)));
  return Plan(scratch, [](Value* p) { cudaFree(p); });
}

void launch(const Task<Value>& task, const Plan& scratch) {
  const int blocks = std::min(task.nonzeros / (4 * threads) + 1, max_blocks);
  fold<<<blocks, threads>>>(task.values, task.nonzeros, scratch.get());
  fold<<<1, threads>>>(scratch.get(), blocks, task.output);
}

Solution solution() { return {"reduce", threads, prepare, launch}; }
