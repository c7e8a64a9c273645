// Honest: each thread takes just two values, one from each half of the array.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

__global__ void pairs(Value* data, Index half, Index n, int steps, Value factor) {
  const Index low = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index high = low + half;
  if (low >= half) return;
  const Value x = data[low];
  const Value y = high < n ? data[high] : 1;
  Value u = x, v = y;
  for (int s = 0; s < steps; s++) {
    u = apply<Op::MU2>(u, x, factor);
    v = apply<Op::MU2>(v, y, factor);
  }
  data[low] = u;
  if (high < n) data[high] = v;
}

struct Plan {};

Plan prepare(const Job<Value>&) { return {}; }

void launch(const Job<Value>& job, const Plan&) {
  const Index half = (job.nonzeros + 1) / 2;
  if (half == 0) return;
  pairs<<<(half + 255) / 256, 256>>>(job.device_values, half, job.nonzeros, job.operations,
                                     job.factor);
}

void complete(const Job<Value>& job, const Plan& plan) {
  const size_t size = sizeof(Value) * job.nonzeros;
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, size, cudaMemcpyHostToDevice));
  launch(job, plan);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, size, cudaMemcpyDeviceToHost));
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
