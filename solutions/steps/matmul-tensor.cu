// The optional rung of matmul: tensor cores, through wmma. It needs sm_80 or later.
//
// It takes each factor for a TF32, which has 11 of a float's 24 bits. So this file is right only
// for inputs such as dense:columns=256,bits=11, and it is no solution of the exercise.

#include <cuda_pipeline.h>
#include <mma.h>

#include "gpu/toy.cuh"
using namespace toy;
namespace wmma = nvcuda::wmma;

constexpr int block_size = 128;
constexpr int tile = 128;  // a block computes tile x tile values of c, and a warp a quarter of them
constexpr int depth = 32;  // a round takes so many columns of a, and rows of b
constexpr int each = 4;    // a warp has each x each fragments of 16 x 16 results

using Tf32 = wmma::precision::tf32;
using FragmentOfA = wmma::fragment<wmma::matrix_a, 16, 16, 8, Tf32, wmma::row_major>;
using FragmentOfB = wmma::fragment<wmma::matrix_b, 16, 16, 8, Tf32, wmma::row_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 8, float>;

// Fills a tile, four values at a time. Beyond the matrix the values are 0.
template <int width, int height, int stride>
__device__ void fill(float (&to)[height][stride], const float* matrix, int rows, int columns,
                     unsigned top, unsigned left) {
  const unsigned x = 4 * threadIdx.x % width;
#pragma unroll
  for (int pass = 0; pass < height; pass += 4 * block_size / width) {
    const unsigned y = pass + 4 * threadIdx.x / width;
    const float* from = matrix + Index{top + y} * columns + left + x;
    if (columns % 4 == 0 && top + y < rows && left + x < columns) {
      __pipeline_memcpy_async(&to[y][x], from, sizeof(float4));
    } else {
      for (int i = 0; i < 4; ++i)
        to[y][x + i] = top + y < rows && left + x + i < columns ? from[i] : 0;
    }
  }
}

__global__ void __launch_bounds__(block_size, 2) multiply(ProductTask<float> task) {
  __shared__ __align__(32) float a[tile][depth + 4];  // The padding avoids bank conflicts.
  __shared__ __align__(32) float b[depth][tile + 8];
  const unsigned warp = threadIdx.x / 32;
  const unsigned left = blockIdx.x * tile;
  const unsigned top = blockIdx.y * tile;
  const unsigned y = warp / 2 * (tile / 2);
  const unsigned x = warp % 2 * (tile / 2);

  Sums sums[each][each];
  for (auto& row : sums) {
    for (Sums& one : row) wmma::fill_fragment(one, 0);
  }
  for (int first = 0; first < task.inner; first += depth) {
    fill<depth>(a, task.a, task.rows, task.inner, top, first);
    fill<tile>(b, task.b, task.inner, task.columns, first, left);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();  // both tiles are full
#pragma unroll
    for (int k = 0; k < depth; k += 8) {
      FragmentOfA of_a[each];
      FragmentOfB of_b[each];
      for (int i = 0; i < each; ++i) {
        wmma::load_matrix_sync(of_a[i], &a[y + 16 * i][k], depth + 4);
        wmma::load_matrix_sync(of_b[i], &b[k][x + 16 * i], tile + 8);
      }
      for (int i = 0; i < each; ++i) {
        for (int j = 0; j < each; ++j) wmma::mma_sync(sums[i][j], of_a[i], of_b[j], sums[i][j]);
      }
    }
    __syncthreads();  // both tiles are used up
  }

  // A fragment is stored whole, so it goes through shared memory, where no edge is in its way.
  __shared__ __align__(32) float results[block_size / 32][16][16];
#pragma unroll
  for (int i = 0; i < each * each; ++i) {
    wmma::store_matrix_sync(results[warp][0], sums[i / each][i % each], 16, wmma::mem_row_major);
    __syncwarp();
    for (unsigned place = threadIdx.x % 32; place < 16 * 16; place += 32) {
      const unsigned row = top + y + i / each * 16 + place / 16;
      const unsigned column = left + x + i % each * 16 + place % 16;
      if (row < task.rows && column < task.columns)
        task.c[row * task.columns + column] = results[warp][place / 16][place % 16];
    }
    __syncwarp();
  }
}

void launch(const ProductTask<float>& task) {
  const dim3 grid((task.columns + tile - 1) / tile, (task.rows + tile - 1) / tile);
  multiply<<<grid, block_size>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"matmul", block_size, launch}; }
