// Honest: 24 equal slices on 24 streams, queued as all copies in, all kernels, all copies out.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int slices = 24;

__global__ void work(Value* data, Index n, int steps, Value factor) {
  const Index at = threadIdx.x + Index{blockDim.x} * blockIdx.x;
  if (at < n) {
    const Value start = data[at];
    Value now = start;
    for (int s = 0; s < steps; s++) now = apply<Op::MU2>(now, start, factor);
    data[at] = now;
  }
}

void run(const Job<Value>& job, Index from, Index n, cudaStream_t stream) {
  if (n == 0) return;
  work<<<(n + 255) / 256, 256, 0, stream>>>(job.device_values + from, n, job.operations,
                                            job.factor);
}

struct Plan {
  Stream stream[slices];
  Index edge[slices + 1];
};

Plan prepare(const Job<Value>& job) {
  Plan plan;
  for (int s = 0; s < slices; s++) plan.edge[s] = job.nonzeros * s / slices / 32 * 32;
  plan.edge[slices] = job.nonzeros;
  return plan;
}

void launch(const Job<Value>& job, const Plan& plan) {
  for (int s = 0; s < slices; s++) {
    run(job, plan.edge[s], plan.edge[s + 1] - plan.edge[s], plan.stream[s]);
  }
}

void copy_slices(Value* to, const Value* from, cudaMemcpyKind kind, const Plan& plan) {
  for (int s = 0; s < slices; s++) {
    const Index at = plan.edge[s];
    const size_t size = (plan.edge[s + 1] - at) * sizeof(Value);
    if (size > 0) CUDA_CHECK(cudaMemcpyAsync(to + at, from + at, size, kind, plan.stream[s]));
  }
}

void complete(const Job<Value>& job, const Plan& plan) {
  copy_slices(job.device_values, job.host_input, cudaMemcpyHostToDevice, plan);
  launch(job, plan);
  copy_slices(job.host_output, job.device_values, cudaMemcpyDeviceToHost, plan);
  CUDA_CHECK(cudaDeviceSynchronize());
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
