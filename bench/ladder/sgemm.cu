// One product by cuBLAS, for its estimate. The factors are zeros, which the estimate does not see.
#ifdef __NVCC__  // the linter has no cuBLAS
#include <cublas_v2.h>

#include <algorithm>

int main() {
  constexpr int side = 2048;
  constexpr size_t count = size_t{side} * side;
  cublasHandle_t library = nullptr;
  float* memory = nullptr;
  if (cublasCreate(&library) != CUBLAS_STATUS_SUCCESS ||
      cudaMallocManaged(&memory, 3 * count * sizeof(float)) != cudaSuccess)
    return 1;
  std::fill_n(memory, 2 * count, 0.0F);

  const float one = 1;
  const float zero = 0;
  const cublasStatus_t status =
      cublasSgemm(library, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, memory, side,
                  memory + count, side, &zero, memory + 2 * count, side);
  return status == CUBLAS_STATUS_SUCCESS && cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
#endif
