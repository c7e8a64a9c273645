// Lazy: still a thread for each column, with only smaller blocks and restricted pointers.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

__global__ void dots(int columns, const int* __restrict__ start, const int* __restrict__ row,
                     const Value* __restrict__ a, const Value* __restrict__ x,
                     Value* __restrict__ y) {
  const int j = blockIdx.x * 64 + threadIdx.x;
  if (j < columns) {
    Value dot = 0;
    for (int k = start[j]; k != start[j + 1]; k++) dot += a[k] * x[row[k]];
    y[j] = dot;
  }
}

void launch(const Task<Value>& t) {
  dots<<<t.columns / 64 + 1, 64>>>(t.columns, t.column_start, t.row, t.values, t.x, t.output);
}

Solution solution() { return {"spmv", 64, launch}; }
