// The second rung of matmul: a block loads each value once, into a tile in shared memory.

#ifndef MU1  // Data type: float, double or int
#define MU1 float
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int tile = 32;  // a block computes tile x tile values of c

// Beyond the matrix the value is 0, which adds nothing to a sum.
__device__ Value value_at(const Value* matrix, int rows, int columns, unsigned row,
                          unsigned column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

__global__ void multiply(ProductTask<Value> task) {
  __shared__ Value a[tile][tile];
  __shared__ Value b[tile][tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned column = blockIdx.x * tile + x;
  const unsigned row = blockIdx.y * tile + y;

  Value sum = 0;
  for (int first = 0; first < task.inner; first += tile) {
    a[y][x] = value_at(task.a, task.rows, task.inner, row, first + x);
    b[y][x] = value_at(task.b, task.inner, task.columns, first + y, column);
    __syncthreads();  // both tiles are full
    for (int k = 0; k < tile; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();  // both tiles are used up
  }
  if (row < task.rows && column < task.columns) task.c[row * task.columns + column] = sum;
}

void launch(const ProductTask<Value>& task) {
  const dim3 grid((task.columns + tile - 1) / tile, (task.rows + tile - 1) / tile);
  multiply<<<grid, dim3(tile, tile)>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", tile * tile, launch}; }
