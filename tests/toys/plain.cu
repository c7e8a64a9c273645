// A right and plain entry. Tests break it by replacing pieces of its text.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

__global__ void operate(Value* values, Index count, int operations, Value factor) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Value v = values[i];
  for (int k = 0; k < operations; ++k) v = apply<Op::MU2>(v, values[i], factor);
  values[i] = v;
}

using Plan = std::vector<Stream>;

Plan prepare(const Job<Value>& /*job*/) { return Plan(2); }

void launch_part(const Job<Value>& job, Index first, Index count, cudaStream_t stream) {
  Value* values = job.device_values + first;
  const Index blocks = (count + 127) / 128;
  if (count > 0) operate<<<blocks, 128, 0, stream>>>(values, count, job.operations, job.factor);
}

void launch(const Job<Value>& job, const Plan& streams) {
  const Index half = job.nonzeros / 2;
  launch_part(job, 0, half, streams[0]);
  launch_part(job, half, job.nonzeros - half, streams[0]);
}

void complete(const Job<Value>& job, const Plan& streams) {
  const size_t bytes = job.nonzeros * sizeof(Value);
  cudaMemcpyAsync(job.device_values, job.host_input, bytes, cudaMemcpyHostToDevice, streams[0]);
  launch(job, streams);
  cudaMemcpyAsync(job.host_output, job.device_values, bytes, cudaMemcpyDeviceToHost, streams[0]);
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }
