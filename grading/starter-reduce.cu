// reduce adds up all the nonzeros of a matrix. This file is right, but slow: handout 10 says why.
//
//   make reduce && ./reduce 0 sparsematrices/samplematrix.rua sum.txt

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif
#ifndef MU3  // Threads in a block: a multiple of 32, up to 1024
#define MU3 256
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int block_size = MU3;

// Each thread adds one value to the sum. atomicAdd makes the threads take turns.
__global__ void add_up(const Value* values, int count, Value* sum) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(sum, values[i]);
}

// Timed. It must leave the sum in task.output[0], which starts as rubbish.
void launch(const Task<Value>& task) {
  CUDA_CHECK(cudaMemsetAsync(task.output, 0, sizeof(Value)));
  if (task.nonzeros == 0) return;
  const int blocks = (task.nonzeros - 1) / block_size + 1;  // rounded up
  add_up<<<blocks, block_size>>>(task.values, task.nonzeros, task.output);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"reduce", block_size, launch}; }
