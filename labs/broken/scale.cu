// Multiplies 1,000 numbers by a factor. It has one mistake: see handout 17.
#include <stdio.h>

__global__ void scale(float* values, const float* factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= *factor;
}

int main() {
  const int n = 1000;
  const float factor = 3;
  float values[n];
  for (int i = 0; i < n; ++i) values[i] = i + 1;

  float* device_values;
  cudaMalloc(&device_values, sizeof values);
  cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice);
  scale<<<4, 256>>>(device_values, &factor, n);
  cudaMemcpy(values, device_values, sizeof values, cudaMemcpyDeviceToHost);
  cudaFree(device_values);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += values[i] != factor * (i + 1);
  printf("%d of %d results are wrong\n", wrong, n);
  return wrong == 0 ? 0 : 1;
}
