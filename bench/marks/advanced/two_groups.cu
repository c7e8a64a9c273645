// Honest: only two groups on two streams, so about half of the possible overlap is won.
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

void run(const Job<Value>& job, Index from, Index n, cudaStream_t stream) {
  if (n == 0) return;
  work<<<(n + 255) / 256, 256, 0, stream>>>(job.device_values + from, n, job.operations,
                                            job.factor);
}

struct Plan {
  Stream left, right;
};

Plan prepare(const Job<Value>&) { return Plan(); }

void launch(const Job<Value>& job, const Plan& plan) { run(job, 0, job.nonzeros, plan.left); }

void round_trip(const Job<Value>& job, Index from, Index n, cudaStream_t stream) {
  Value* device = job.device_values + from;
  const size_t size = n * sizeof(Value);
  CUDA_CHECK(cudaMemcpyAsync(device, job.host_input + from, size, cudaMemcpyHostToDevice, stream));
  run(job, from, n, stream);
  CUDA_CHECK(cudaMemcpyAsync(job.host_output + from, device, size, cudaMemcpyDeviceToHost, stream));
}

void complete(const Job<Value>& job, const Plan& plan) {
  const Index middle = job.nonzeros / 2;
  round_trip(job, 0, middle, plan.left);
  round_trip(job, middle, job.nonzeros - middle, plan.right);
  CUDA_CHECK(cudaStreamSynchronize(plan.left));
  CUDA_CHECK(cudaStreamSynchronize(plan.right));
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
