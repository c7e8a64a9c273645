// The intermediate level: one launch, in which a thread takes several values.

#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif
#ifndef MU3
#define MU3 256
#endif
#ifndef UNROLL
#define UNROLL 16
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr Op op = Op::MU2;
constexpr int block_size = MU3;
constexpr int unroll = UNROLL;
constexpr int per_thread = 8;

// A block takes block_size * per_thread values. A thread's own are block_size apart, so that in
// each load a warp reads 32 neighbours. All loads come first, and are in flight together.
__global__ void operate(Value* values, Index count, int operations, Value factor) {
  const Index first = Index{blockIdx.x} * block_size * per_thread + threadIdx.x;
  Value x[per_thread];
  Value v[per_thread];
  for (int j = 0; j < per_thread; ++j) {
    const Index i = first + Index{j} * block_size;
    v[j] = x[j] = i < count ? values[i] : Value(1);
  }

  // The chains do not depend on each other, and share the loop's counting and branching.
#pragma unroll unroll
  for (int k = 0; k < operations; ++k) {
    for (int j = 0; j < per_thread; ++j) v[j] = apply<op>(v[j], x[j], factor);
  }

  for (int j = 0; j < per_thread; ++j) {
    const Index i = first + Index{j} * block_size;
    if (i < count) values[i] = v[j];
  }
}

Stream prepare(const Job<Value>& /*job*/) { return {}; }

void launch(const Job<Value>& job, const Stream& stream) {
  if (job.nonzeros == 0) return;
  const int per_block = block_size * per_thread;
  const Index blocks = (job.nonzeros + per_block - 1) / per_block;
  operate<<<blocks, block_size, 0, stream>>>(job.device_values, job.nonzeros, job.operations,
                                             job.factor);
  CUDA_CHECK(cudaGetLastError());
}

void complete(const Job<Value>& job, const Stream& stream) {
  const size_t bytes = job.nonzeros * sizeof(Value);
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, bytes, cudaMemcpyHostToDevice));
  launch(job, stream);
  CUDA_CHECK(cudaStreamSynchronize(stream));
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, bytes, cudaMemcpyDeviceToHost));
}

Toy mytoy() { return {{op, block_size, {}, Launches::whole, unroll}, prepare, launch, complete}; }
