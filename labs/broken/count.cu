// Counts the multiples of 3 below 3,000. It has one mistake: see handout 17.
#include <stdio.h>

__global__ void count_multiples(int* count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i % 3 == 0) *count += 1;
}

int main() {
  int count = 0;
  int* device_count;
  cudaMalloc(&device_count, sizeof count);
  cudaMemcpy(device_count, &count, sizeof count, cudaMemcpyHostToDevice);
  count_multiples<<<12, 256>>>(device_count, 3000);
  cudaMemcpy(&count, device_count, sizeof count, cudaMemcpyDeviceToHost);
  cudaFree(device_count);

  printf("the count is %d, and should be 1000\n", count);
  return count == 1000 ? 0 : 1;
}
