// The solution of matmul, and its fourth rung: shared tiles, 8 x 8 results for a thread, and vector
// loads, each of which moves four values.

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
constexpr int block_size = side * side;

// For floats this is CUDA's float4. Its alignment lets one instruction move all four.
struct alignas(4 * sizeof(Value)) Four {
  Value of[4];
};

// The values from `column` on, which is a multiple of 4. Beyond the matrix they are 0.
__device__ Four four_at(const Value* matrix, int rows, int columns, unsigned row, unsigned column) {
  Four four = {};
  if (row >= rows || column >= columns) return four;
  const Value* first = &matrix[row * columns + column];
  // Only then does every row start at an address that a vector load may use.
  if (columns % 4 == 0) return *reinterpret_cast<const Four*>(first);
  for (int i = 0; i < 4; ++i) four.of[i] = column + i < columns ? first[i] : 0;
  return four;
}

__device__ void store_four(Value* matrix, int rows, int columns, unsigned row, unsigned column,
                           const Four& four) {
  if (row >= rows || column >= columns) return;
  Value* first = &matrix[row * columns + column];
  if (columns % 4 == 0) {
    *reinterpret_cast<Four*>(first) = four;
    return;
  }
  for (int i = 0; i < 4; ++i) {
    if (column + i < columns) first[i] = four.of[i];
  }
}

// Thread (x, y) takes four neighbouring rows in each half of the tile, and likewise its columns.
// The bounds keep a thread within 128 registers, so that an SM holds two blocks.
__global__ void __launch_bounds__(block_size, 2) multiply(ProductTask<Value> task) {
  // The tile of a is transposed, so that a thread's rows are neighbours too.
  __shared__ Four a[depth][tile / 4 + 1];
  __shared__ Four b[depth][tile / 4];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned left = blockIdx.x * tile;
  const unsigned top = blockIdx.y * tile;

  Value sum[each][each] = {};
  for (int first = 0; first < task.inner; first += depth) {
    // All four loads start before the first of them is stored, so the thread waits only once.
    Four from_a[2];
    Four from_b[2];
    for (int half = 0; half < 2; ++half) {
      from_a[half] = four_at(task.a, task.rows, task.inner, top + 64 * half + 4 * y + x / 4,
                             first + x % 4 * 4);
      from_b[half] = four_at(task.b, task.inner, task.columns, first + y, left + 64 * half + 4 * x);
    }
    for (int half = 0; half < 2; ++half) {
      for (int i = 0; i < 4; ++i) a[x % 4 * 4 + i][side * half + y].of[x / 4] = from_a[half].of[i];
      b[y][side * half + x] = from_b[half];
    }
    __syncthreads();  // both tiles are full
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      const Four of_a[2] = {a[k][y], a[k][side + y]};
      const Four of_b[2] = {b[k][x], b[k][side + x]};
      for (int i = 0; i < each; ++i) {
        for (int j = 0; j < each; ++j) sum[i][j] += of_a[i / 4].of[i % 4] * of_b[j / 4].of[j % 4];
      }
    }
    __syncthreads();  // both tiles are used up
  }

  for (int i = 0; i < each; ++i) {
    for (int j = 0; j < each; j += 4) {
      store_four(task.c, task.rows, task.columns, top + i / 4 * 64 + 4 * y + i % 4,
                 left + j / 4 * 64 + 4 * x,
                 {sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]});
    }
  }
}

void launch(const ProductTask<Value>& task) {
  const dim3 grid((task.columns + tile - 1) / tile, (task.rows + tile - 1) / tile);
  multiply<<<grid, dim3(side, side)>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", block_size, launch}; }
