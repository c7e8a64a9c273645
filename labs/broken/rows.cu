// Adds up each row of a table that is stored row after row. It has one mistake: see handout 17.
#include <stdio.h>

constexpr int rows = 65536;
constexpr int columns = 3;

__global__ void add_rows(const int* table, int* sums) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int column = 0; column < columns; ++column) sum += table[row + column];
  sums[row] = sum;
}

int table[rows * columns];
int sums[rows];

int main() {
  // The rows are 0 10 20, then 30 40 50, and so on.
  for (int i = 0; i < rows * columns; ++i) table[i] = 10 * i;

  int *device_table, *device_sums;
  cudaMalloc(&device_table, sizeof table);
  cudaMalloc(&device_sums, sizeof sums);
  cudaMemcpy(device_table, table, sizeof table, cudaMemcpyHostToDevice);
  add_rows<<<rows / 256, 256>>>(device_table, device_sums);
  cudaMemcpy(sums, device_sums, sizeof sums, cudaMemcpyDeviceToHost);
  cudaFree(device_table);
  cudaFree(device_sums);

  int wrong = 0;
  for (int row = 0; row < rows; ++row) wrong += sums[row] != 90 * row + 30;
  printf("%d of %d results are wrong\n", wrong, rows);
  return wrong == 0 ? 0 : 1;
}
