// compact keeps the positive nonzeros of a matrix, in their order. This file is right, but slow:
// handout 11 says why.
//
//   make compact && ./compact 0 sparsematrices/samplematrix.rua kept.txt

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

// One thread does it all, because a value's place depends on all the values before it.
__global__ void keep_positive(const Value* values, int count, Value* kept, int* kept_count) {
  if (threadIdx.x != 0) return;
  int place = 0;
  for (int i = 0; i < count; ++i) {
    const Value value = values[i];
    if (value > 0) kept[place++] = value;
  }
  *kept_count = place;
}

// Timed. It must leave the values in task.output, and their number in *task.output_count.
void launch(const Task<Value>& task) {
  keep_positive<<<1, block_size>>>(task.values, task.nonzeros, task.output, task.output_count);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"compact", block_size, launch}; }
