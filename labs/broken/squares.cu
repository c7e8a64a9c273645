// Squares 1,000 numbers. It has one mistake: see handout 17.
#include <stdio.h>

__global__ void square(int* values, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= values[i];
}

int main() {
  const int n = 1000;
  int values[n];
  for (int i = 0; i < n; ++i) values[i] = i;

  int* device_values;
  cudaMalloc(&device_values, n * sizeof(int));
  cudaMemcpy(device_values, values, n, cudaMemcpyHostToDevice);
  square<<<4, 256>>>(device_values, n);
  cudaMemcpy(values, device_values, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(device_values);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += values[i] != i * i;
  printf("%d of %d results are wrong\n", wrong, n);
  return wrong == 0 ? 0 : 1;
}
