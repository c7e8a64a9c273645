// Honest: up to 512 blocks leave a partial sum each, and the host adds those and sends the total.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int threads = 512;
constexpr int max_blocks = 512;

__global__ void partial_sums(const Value* in, int n, Value* out) {
  __shared__ Value cell[threads];
  const int me = threadIdx.x;
  Value mine = 0;
#pragma unroll 4
  for (Index i = blockIdx.x * threads + me; i < n; i += Index{gridDim.x} * threads) mine += in[i];
  cell[me] = mine;
  for (int live = threads / 2; live >= 1; live /= 2) {
    __syncthreads();
    if (me < live) cell[me] += cell[me + live];
  }
  if (me == 0) out[blockIdx.x] = cell[0];
}

struct Plan {
  DeviceArray<Value> device{max_blocks};
  PinnedArray<Value> host{max_blocks};
};

Plan prepare(const Task<Value>&) { return {}; }

void launch(const Task<Value>& task, const Plan& plan) {
  const int blocks = std::min(task.nonzeros / (4 * threads) + 1, max_blocks);
  partial_sums<<<blocks, threads>>>(task.values, task.nonzeros, plan.device);
  CUDA_CHECK(cudaMemcpy(plan.host, plan.device, blocks * sizeof(Value), cudaMemcpyDeviceToHost));
  std::conditional_t<std::is_integral_v<Value>, unsigned, Value> total = 0;  // Integers must wrap.
  for (int b = 0; b < blocks; b++) total += plan.host[b];
  CUDA_CHECK(cudaMemcpy(task.output, &total, sizeof(Value), cudaMemcpyHostToDevice));
}

Solution solution() { return {"reduce", threads, prepare, launch}; }
