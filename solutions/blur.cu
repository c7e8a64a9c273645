// The solution of blur: the weights lie in constant memory, and a block loads its tile and the halo
// around it into shared memory.

#ifndef MU1  // Data type: float or double
#define MU1 float
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int radius = 2;  // the filter reaches so many pixels in each direction
constexpr int side = 2 * radius + 1;
constexpr int tile = 32;  // a block computes tile x tile pixels
constexpr int each = 4;   // a thread computes so many pixels, one below the other
constexpr int with_halo = tile + 2 * radius;
constexpr int block_size = tile * tile / each;

__constant__ Value weights[side][side];

// The nearest number from 0 to size - 1.
__device__ int nearest(int i, int size) { return min(max(i, 0), size - 1); }

__global__ void blur(PictureTask<Value> task) {
  __shared__ Value pixels[with_halo][with_halo];
  const int left = static_cast<int>(blockIdx.x * tile);
  const int top = static_cast<int>(blockIdx.y * tile);
  const unsigned channel = blockIdx.z;
  const Value* input = task.input + Index{channel} * task.height * task.width;
  Value* output = task.output + Index{channel} * task.height * task.width;

  // There are more pixels to load than threads, so the threads take them in passes.
#pragma unroll
  for (int first = 0; first < with_halo * with_halo; first += block_size) {
    const int place = first + static_cast<int>(threadIdx.y * tile + threadIdx.x);
    const int i = place / with_halo;
    const int j = place % with_halo;
    const int row = nearest(top + i - radius, task.height);
    const int column = nearest(left + j - radius, task.width);
    if (i < with_halo) pixels[i][j] = input[row * task.width + column];
  }
  __syncthreads();

  // A thread's pixels share most of their neighbours, and nvcc loads each of those only once.
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y * each;
  Value sum[each] = {};
  for (int n = 0; n < each; ++n) {
    for (int i = 0; i < side; ++i) {
      for (int j = 0; j < side; ++j) sum[n] += weights[i][j] * pixels[y + n + i][x + j];
    }
  }
  for (int n = 0; n < each; ++n) {
    if (left + x < task.width && top + y + n < task.height)
      output[(top + y + n) * task.width + left + x] = sum[n];
  }
}

struct Plan {};

Plan prepare(const PictureTask<Value>& task) {
  CUDA_CHECK(cudaMemcpyToSymbol(weights, task.host_weights, sizeof weights));
  return {};
}

void launch(const PictureTask<Value>& task, const Plan& /*plan*/) {
  const dim3 grid((task.width + tile - 1) / tile, (task.height + tile - 1) / tile, task.channels);
  blur<<<grid, dim3(tile, tile / each)>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"blur", block_size, prepare, launch}; }
