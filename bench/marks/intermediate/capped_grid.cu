// Wrong: the grid stops at 4,096 blocks and has no loop, so values beyond 4,194,304 are missed.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int each = 4;
constexpr int threads = 256;
constexpr Index max_blocks = 4096;

__global__ void several(Value* data, Index n, int steps, Value factor) {
  const Index base = Index{blockIdx.x} * each * threads + threadIdx.x;
  Value start[each], now[each];
  for (int j = 0; j < each; j++) {
    now[j] = start[j] = base + Index{j} * threads < n ? data[base + Index{j} * threads] : 1;
  }
#pragma unroll 16
  for (int s = 0; s < steps; s++) {
    for (int j = 0; j < each; j++) now[j] = apply<Op::MU2>(now[j], start[j], factor);
  }
  for (int j = 0; j < each; j++) {
    if (base + Index{j} * threads < n) data[base + Index{j} * threads] = now[j];
  }
}

struct Plan {};

Plan prepare(const Job<Value>&) { return {}; }

void launch(const Job<Value>& job, const Plan&) {
  const Index blocks = std::min(job.nonzeros / (Index{each} * threads) + 1, max_blocks);
  several<<<blocks, threads>>>(job.device_values, job.nonzeros, job.operations, job.factor);
}

void complete(const Job<Value>& job, const Plan& plan) {
  const size_t size = sizeof(Value) * job.nonzeros;
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, size, cudaMemcpyHostToDevice));
  launch(job, plan);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, size, cudaMemcpyDeviceToHost));
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
