// Wrong: the event is recorded before the kernel, so each copy out races with its kernel.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int chunks = 16;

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
  Stream forward[2], back;
  Event ready[chunks];
};

Plan prepare(const Job<Value>&) { return Plan(); }

void launch(const Job<Value>& job, const Plan& plan) { run(job, 0, job.nonzeros, plan.back); }

void complete(const Job<Value>& job, const Plan& plan) {
  for (int c = 0; c < chunks; c++) {
    const Index from = job.nonzeros * c / chunks;
    const Index n = job.nonzeros * (c + 1) / chunks - from;
    const size_t size = n * sizeof(Value);
    Value* device = job.device_values + from;
    cudaStream_t stream = plan.forward[c % 2];
    CUDA_CHECK(
        cudaMemcpyAsync(device, job.host_input + from, size, cudaMemcpyHostToDevice, stream));
    CUDA_CHECK(cudaEventRecord(plan.ready[c], stream));
    run(job, from, n, stream);
    CUDA_CHECK(cudaStreamWaitEvent(plan.back, plan.ready[c]));
    CUDA_CHECK(
        cudaMemcpyAsync(job.host_output + from, device, size, cudaMemcpyDeviceToHost, plan.back));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
