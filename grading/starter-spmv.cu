// spmv multiplies a sparse matrix by a vector: y[j] is the sum, over the nonzeros of column j, of
// the value times x[its row]. This file is right, but slow on long columns: handout 12 says why.
//
//   make spmv && ./spmv 0 sparsematrices/samplematrix.rua y.txt

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif
#ifndef MU3  // Threads in a block: a multiple of 32, up to 1024
#define MU3 256
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int block_size = MU3;

// Each thread takes one column.
__global__ void multiply(Task<Value> task) {
  const Index column = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= task.columns) return;

  const int end = task.column_start[column + 1];
  Value sum = 0;
  for (int k = task.column_start[column]; k < end; ++k) sum += task.values[k] * task.x[task.row[k]];
  task.output[column] = sum;
}

// Timed. It must leave y in task.output, which starts as rubbish.
void launch(const Task<Value>& task) {
  if (task.columns == 0) return;
  const int blocks = (task.columns - 1) / block_size + 1;  // rounded up
  multiply<<<blocks, block_size>>>(task);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"spmv", block_size, launch}; }
