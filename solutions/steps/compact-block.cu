// On the way to compact.cu: one block takes the values piece by piece, with a scan for each.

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

__global__ void keep_positive(const Value* values, int count, Value* kept, int* kept_count) {
  __shared__ int up_to[block_size];  // how many of threads 0 to t keep their value
  const unsigned t = threadIdx.x;
  int so_far = 0;
  for (Index first = 0; first < count; first += block_size) {
    const Value value = first + t < count ? values[first + t] : 0;
    up_to[t] = value > 0 ? 1 : 0;
    __syncthreads();

    for (unsigned distance = 1; distance < block_size; distance *= 2) {
      const int from_left = t >= distance ? up_to[t - distance] : 0;
      __syncthreads();  // all read before any writes
      up_to[t] += from_left;
      __syncthreads();
    }

    if (value > 0) kept[so_far + up_to[t] - 1] = value;
    so_far += up_to[block_size - 1];
    __syncthreads();  // the next piece overwrites up_to
  }
  if (t == 0) *kept_count = so_far;
}

void launch(const Task<Value>& task) {
  keep_positive<<<1, block_size>>>(task.values, task.nonzeros, task.output, task.output_count);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"compact", block_size, launch}; }
