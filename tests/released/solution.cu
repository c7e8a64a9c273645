// The basic level: still a kernel per column, but with blocks that fit it.
// Only launch_range() differs from the starter. The graph and the single kernel are left out.

#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif
#ifndef MU3  // the most threads in a block
#define MU3 256
#endif
#ifndef MU4
#define MU4 per_kernel
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr Op op = Op::MU2;
constexpr int block_size = MU3;
constexpr int streams_wanted = MU4;

__global__ void operate(Value* values, Index count, int operations, Value factor) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;

  const Value x = values[i];
  Value v = x;
  for (int k = 0; k < operations; ++k) v = apply<op>(v, x, factor);
  values[i] = v;
}

// As few blocks as block_size allows, which share the values evenly, in whole warps.
// 300 values get 2 blocks of 160 threads, where the starter gives them 2 of 256.
void launch_range(const Job<Value>& job, Index first, Index count, cudaStream_t stream) {
  const Index blocks = (count + block_size - 1) / block_size;
  const Index share = (count + blocks - 1) / blocks;
  const Index threads = (share + 31) / 32 * 32;
  operate<<<blocks, threads, 0, stream>>>(job.device_values + first, count, job.operations,
                                          job.factor);
  CUDA_CHECK(cudaGetLastError());
}

using Plan = std::vector<Stream>;

Plan prepare(const Job<Value>& job) {
  const Index most = streams_wanted == per_kernel ? max_streams : streams_wanted;
  return Plan(std::clamp<Index>(job.filled_columns, 1, most));
}

void launch(const Job<Value>& job, const Plan& streams) {
  Index kernels = 0;
  for (Index column = 0; column < job.columns; ++column) {
    const Index first = job.column_start[column];
    const Index count = job.column_start[column + 1] - first;
    if (count > 0) launch_range(job, first, count, streams[kernels++ % streams.size()]);
  }
}

void complete(const Job<Value>& job, const Plan& streams) {
  const size_t bytes = job.nonzeros * sizeof(Value);
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, bytes, cudaMemcpyHostToDevice));
  launch(job, streams);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, bytes, cudaMemcpyDeviceToHost));
}

Toy mytoy() {
  return {{op, block_size, streams_wanted, Launches::column}, prepare, launch, complete};
}
