// The third rung of matmul: a thread computes 8 x 8 results. It loads 16 values from shared memory
// into registers, and makes 64 products of them.

#ifndef MU1  // Data type: float, double or int
#define MU1 float
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int tile = 128;          // a block computes tile x tile values of c
constexpr int depth = 16;          // a round takes so many columns of a, and rows of b
constexpr int each = 8;            // a thread computes each x each values of c
constexpr int side = tile / each;  // a block has side x side threads

// Beyond the matrix the value is 0, which adds nothing to a sum.
__device__ Value value_at(const Value* matrix, int rows, int columns, unsigned row,
                          unsigned column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

// Thread (x, y) takes the tile's rows y, y + 16, y + 32 and so on, and likewise its columns.
__global__ void __launch_bounds__(side* side, 2) multiply(ProductTask<Value> task) {
  __shared__ Value a[tile][depth];
  __shared__ Value b[depth][tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned left = blockIdx.x * tile;
  const unsigned top = blockIdx.y * tile;

  Value sum[each][each] = {};
  for (int first = 0; first < task.inner; first += depth) {
    for (int i = 0; i < tile; i += side) {
      a[y + i][x] = value_at(task.a, task.rows, task.inner, top + y + i, first + x);
      b[y][x + i] = value_at(task.b, task.inner, task.columns, first + y, left + x + i);
    }
    __syncthreads();  // both tiles are full
    for (int k = 0; k < depth; ++k) {
      for (int i = 0; i < each; ++i) {
        for (int j = 0; j < each; ++j) sum[i][j] += a[y + i * side][k] * b[k][x + j * side];
      }
    }
    __syncthreads();  // both tiles are used up
  }

  for (int i = 0; i < each; ++i) {
    for (int j = 0; j < each; ++j) {
      const unsigned row = top + y + i * side;
      const unsigned column = left + x + j * side;
      if (row < task.rows && column < task.columns) task.c[row * task.columns + column] = sum[i][j];
    }
  }
}

void launch(const ProductTask<Value>& task) {
  const dim3 grid((task.columns + tile - 1) / tile, (task.rows + tile - 1) / tile);
  multiply<<<grid, dim3(side, side)>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", side * side, launch}; }
