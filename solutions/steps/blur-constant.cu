// A second step of blur: the weights lie in constant memory.

#ifndef MU1  // Data type: float or double
#define MU1 float
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int radius = 2;  // the filter reaches so many pixels in each direction
constexpr int side = 2 * radius + 1;

__constant__ Value weights[side][side];

// The nearest number from 0 to size - 1.
__device__ int nearest(int i, int size) { return min(max(i, 0), size - 1); }

__global__ void blur(PictureTask<Value> task) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const unsigned channel = blockIdx.z;
  if (x >= task.width || y >= task.height) return;
  const Value* input = task.input + Index{channel} * task.height * task.width;
  Value* output = task.output + Index{channel} * task.height * task.width;
  Value sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const int row = nearest(y + i - radius, task.height);
      const int column = nearest(x + j - radius, task.width);
      sum += weights[i][j] * input[row * task.width + column];
    }
  }
  output[y * task.width + x] = sum;
}

struct Plan {};

Plan prepare(const PictureTask<Value>& task) {
  CUDA_CHECK(cudaMemcpyToSymbol(weights, task.host_weights, sizeof weights));
  return {};
}

void launch(const PictureTask<Value>& task, const Plan& /*plan*/) {
  const dim3 grid((task.width + 31) / 32, (task.height + 7) / 8, task.channels);
  blur<<<grid, dim3(32, 8)>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"blur", 32 * 8, prepare, launch}; }
