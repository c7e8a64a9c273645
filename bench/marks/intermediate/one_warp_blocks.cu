// Lazy: one launch, but still one value for each thread, in blocks of only 32 threads.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

__global__ void work(Value* data, Index n, int steps, Value factor) {
  const Index at = threadIdx.x + Index{blockDim.x} * blockIdx.x;
  if (at < n) {
    const Value start = data[at];
    Value now = start;
    for (int s = 0; s < steps; s++) now = apply<Op::MU2>(now, start, factor);
    data[at] = now;
  }
}

struct Plan {};

Plan prepare(const Job<Value>&) { return {}; }

void launch(const Job<Value>& job, const Plan&) {
  work<<<job.nonzeros / 32 + 1, 32>>>(job.device_values, job.nonzeros, job.operations, job.factor);
}

void complete(const Job<Value>& job, const Plan& plan) {
  const size_t size = sizeof(Value) * job.nonzeros;
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, size, cudaMemcpyHostToDevice));
  launch(job, plan);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, size, cudaMemcpyDeviceToHost));
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
