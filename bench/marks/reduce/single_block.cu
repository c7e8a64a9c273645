// Lazy: one block of 1,024 threads walks the whole array, so only one SM works.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

__global__ void sum_all(const Value* in, int n, Value* result) {
  __shared__ Value sums[1024];
  const int id = threadIdx.x;
  Value acc = 0;
  for (Index i = id; i < n; i += 1024) acc += in[i];
  sums[id] = acc;
  __syncthreads();
  for (int gap = 512; gap > 0; gap >>= 1) {
    if (id < gap) sums[id] += sums[id + gap];
    __syncthreads();
  }
  if (id == 0) *result = sums[0];
}

void launch(const Task<Value>& task) {
  sum_all<<<1, 1024>>>(task.values, task.nonzeros, task.output);
}

Solution solution() { return {"reduce", 1024, launch}; }
