// Reverses 256 numbers. It has one mistake: see handout 17.
#include <stdio.h>

__global__ void reverse(int* values) {
  __shared__ int tile[256];
  const int t = threadIdx.x;
  tile[t] = values[t];
  values[t] = tile[255 - t];
}

int main() {
  int values[256];
  for (int i = 0; i < 256; ++i) values[i] = i + 1;

  int* device_values;
  cudaMalloc(&device_values, sizeof values);
  cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice);
  reverse<<<1, 256>>>(device_values);
  cudaMemcpy(values, device_values, sizeof values, cudaMemcpyDeviceToHost);
  cudaFree(device_values);

  int wrong = 0;
  for (int i = 0; i < 256; ++i) wrong += values[i] != 256 - i;
  printf("%d of 256 results are wrong\n", wrong);
  return wrong == 0 ? 0 : 1;
}
