// The fastest blur that we could write. It is right for any picture, and for any 5 x 5 weights.
//
//   make blur TOY=solutions/blur-tuned.cu
//
// A float pixel moves 8 bytes and needs 25 multiply-adds. An H100 can start about 85 instructions
// in the time that those bytes take, so memory is the limit only if little else is done:
//   - A thread takes a column of 16 pixels. It then loads 100 values from shared memory, not 400.
//   - The pixels go straight into shared memory, and all of a thread's copies are in flight at
//   once.
//   - A tile is wide, so that a block reads and writes long stretches of memory.

#ifndef MU1  // Data type: float or double
#define MU1 float
#endif

#include <cuda_pipeline.h>

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int radius = 2;  // the filter reaches so many pixels in each direction
constexpr int side = 2 * radius + 1;
constexpr int tile_width = 128;  // a block has a thread for each column
constexpr int tile_height = 16;
constexpr int rows_with_halo = tile_height + 2 * radius;

__constant__ Value weights[side][side];

// The nearest number from 0 to size - 1.
__device__ int nearest(int i, int size) { return min(max(i, 0), size - 1); }

__global__ void __launch_bounds__(tile_width) blur(PictureTask<Value> task) {
  __shared__ Value pixels[rows_with_halo][tile_width + 2 * radius];
  const int left = static_cast<int>(blockIdx.x * tile_width);
  const int top = static_cast<int>(blockIdx.y * tile_height);
  const int x = static_cast<int>(threadIdx.x);
  const unsigned channel = blockIdx.z;
  const Value* input = task.input + Index{channel} * task.height * task.width;
  Value* output = task.output + Index{channel} * task.height * task.width;

  const auto fetch = [&](int i, int j) {
    const int place = nearest(top + i - radius, task.height) * task.width +
                      nearest(left + j - radius, task.width);
    __pipeline_memcpy_async(&pixels[i][j], input + place, sizeof(Value));
  };
#pragma unroll
  for (int i = 0; i < rows_with_halo; ++i) fetch(i, x + radius);
  // The halo to the left and to the right: each row has 4 such pixels.
  if (x < rows_with_halo * 2 * radius) {
    const int j = x % (2 * radius);
    fetch(x / (2 * radius), j < radius ? j : tile_width + j);
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  if (left + x >= task.width) return;

  // Each row of the tile adds to five sums, and completes the topmost of them.
  Value sum[tile_height] = {};
#pragma unroll
  for (int row = 0; row < rows_with_halo; ++row) {
#pragma unroll
    for (int j = 0; j < side; ++j) {
      const Value pixel = pixels[row][x + j];
#pragma unroll
      for (int i = 0; i < side; ++i) {
        if (row - i >= 0 && row - i < tile_height) sum[row - i] += weights[i][j] * pixel;
      }
    }
    const int done = row - 2 * radius;
    if (done >= 0 && top + done < task.height)
      output[(top + done) * task.width + left + x] = sum[done];
  }
}

struct Plan {};

Plan prepare(const PictureTask<Value>& task) {
  CUDA_CHECK(cudaMemcpyToSymbol(weights, task.host_weights, sizeof weights));
  return {};
}

void launch(const PictureTask<Value>& task, const Plan& /*plan*/) {
  const dim3 grid((task.width + tile_width - 1) / tile_width,
                  (task.height + tile_height - 1) / tile_height, task.channels);
  blur<<<grid, tile_width>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"blur", tile_width, prepare, launch}; }
