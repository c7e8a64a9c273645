// The first rung of matmul: a warp's loads are coalesced.

#ifndef MU1  // Data type: float, double or int
#define MU1 float
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;

// Each thread computes one value of c. The lanes of a warp take neighbouring columns. So they
// all load the same value of a, and 32 neighbouring values of b.
__global__ void multiply(ProductTask<Value> task) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= task.rows || column >= task.columns) return;

  const Value* row_of_a = task.a + Index{row} * task.inner;
  const Value* column_of_b = task.b + column;
  Value sum = 0;
  for (int k = 0; k < task.inner; ++k) sum += row_of_a[k] * column_of_b[Index{k} * task.columns];
  task.c[row * task.columns + column] = sum;
}

// Timed. It must leave the product in task.c, which starts as rubbish.
void launch(const ProductTask<Value>& task) {
  const dim3 block(32, 8);
  const dim3 grid((task.columns + 31) / 32, (task.rows + 7) / 8);  // rounded up
  multiply<<<grid, block>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", 32 * 8, launch}; }
