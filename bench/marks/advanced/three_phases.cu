// Lazy: eight streams, but the host waits after the copies in and again after the kernels.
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

using Plan = std::vector<Stream>;

Plan prepare(const Job<Value>&) { return Plan(8); }

Index edge(const Job<Value>& job, int part) { return job.nonzeros * part / 8; }
Index length(const Job<Value>& job, int part) { return edge(job, part + 1) - edge(job, part); }

void launch(const Job<Value>& job, const Plan& streams) {
  for (int p = 0; p < 8; p++) run(job, edge(job, p), length(job, p), streams[p]);
}

void complete(const Job<Value>& job, const Plan& streams) {
  for (int p = 0; p < 8; p++) {
    CUDA_CHECK(cudaMemcpyAsync(job.device_values + edge(job, p), job.host_input + edge(job, p),
                               length(job, p) * sizeof(Value), cudaMemcpyHostToDevice, streams[p]));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  launch(job, streams);
  CUDA_CHECK(cudaDeviceSynchronize());
  for (int p = 0; p < 8; p++) {
    CUDA_CHECK(cudaMemcpyAsync(job.host_output + edge(job, p), job.device_values + edge(job, p),
                               length(job, p) * sizeof(Value), cudaMemcpyDeviceToHost, streams[p]));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
