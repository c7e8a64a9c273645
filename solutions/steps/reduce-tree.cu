// On the way to reduce.cu: a tree in shared memory, then one atomic for each block.

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif
#ifndef MU3  // Threads in a block: a power of two from 32, up to 1024
#define MU3 256
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int block_size = MU3;

__global__ void add_up(const Value* values, int count, Value* sum) {
  __shared__ Value part[block_size];
  const unsigned t = threadIdx.x;
  const Index i = Index{blockIdx.x} * blockDim.x + t;
  part[t] = i < count ? values[i] : 0;
  __syncthreads();

  for (unsigned distance = block_size / 2; distance > 0; distance /= 2) {
    if (t < distance) part[t] += part[t + distance];
    __syncthreads();
  }
  if (t == 0) atomicAdd(sum, part[0]);
}

void launch(const Task<Value>& task) {
  CUDA_CHECK(cudaMemsetAsync(task.output, 0, sizeof(Value)));
  if (task.nonzeros == 0) return;
  const int blocks = (task.nonzeros - 1) / block_size + 1;
  add_up<<<blocks, block_size>>>(task.values, task.nonzeros, task.output);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"reduce", block_size, launch}; }
