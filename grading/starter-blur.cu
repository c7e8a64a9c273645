// blur replaces each pixel by a weighted mean of the 5 x 5 pixels around it. This file is right,
// but slow: handout 15 says why.
//
//   make blur && ./blur 0 picture:width=320,height=240 out.png

#ifndef MU1  // Data type: float or double
#define MU1 float
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int radius = 2;  // the filter reaches so many pixels in each direction
constexpr int side = 2 * radius + 1;

// The nearest number from 0 to size - 1.
__device__ int nearest(int i, int size) { return min(max(i, 0), size - 1); }

// Computes the pixel in column x and row y of one channel.
__device__ void blur_pixel(const PictureTask<Value>& task, int channel, int x, int y) {
  const Value* input = task.input + Index{channel} * task.height * task.width;
  Value* output = task.output + Index{channel} * task.height * task.width;
  Value sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const int row = nearest(y + i - radius, task.height);
      const int column = nearest(x + j - radius, task.width);
      sum += task.weights[i * side + j] * input[row * task.width + column];
    }
  }
  output[y * task.width + x] = sum;
}

// Each thread takes one row of the picture.
__global__ void blur(PictureTask<Value> task) {
  const int y = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (y >= task.height) return;
  for (int channel = 0; channel < task.channels; ++channel) {
    for (int x = 0; x < task.width; ++x) blur_pixel(task, channel, x, y);
  }
}

// Timed. It must leave the picture in task.output, which starts as rubbish.
void launch(const PictureTask<Value>& task) {
  blur<<<(task.height + 255) / 256, 256>>>(task);  // rounded up
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"blur", 256, launch}; }
