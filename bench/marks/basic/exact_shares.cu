// Honest: prepare() shares each column evenly among the fewest blocks, not rounded up to warps.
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

struct Shape {
  Index from, n;
  int blocks, threads;
};
using Plan = std::vector<Shape>;

Plan prepare(const Job<Value>& job) {
  Plan shapes;
  for (Index j = 0; j < job.columns; j++) {
    const Index n = job.column_start[j + 1] - job.column_start[j];
    if (n == 0) continue;
    const int blocks = (n + 1023) / 1024;
    const int threads = (n + blocks - 1) / blocks;
    shapes.push_back({job.column_start[j], n, blocks, threads});
  }
  return shapes;
}

void launch(const Job<Value>& job, const Plan& shapes) {
  for (const Shape& s : shapes) {
    work<<<s.blocks, s.threads>>>(job.device_values + s.from, s.n, job.operations, job.factor);
  }
}

void complete(const Job<Value>& job, const Plan& plan) {
  const size_t size = sizeof(Value) * job.nonzeros;
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, size, cudaMemcpyHostToDevice));
  launch(job, plan);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, size, cudaMemcpyDeviceToHost));
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
