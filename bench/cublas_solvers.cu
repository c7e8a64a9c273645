// cuBLAS's SGEMM, without TF32, as a solution of matmul.
#ifdef __NVCC__  // the linter has no cuBLAS
#include <cublas_v2.h>

#include "common/error.hpp"
#include "gpu/toy.cuh"
#include "solvers.hpp"

namespace toy::bench {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw GpuError(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

// A handle's default mode uses no TF32 for floats.
struct Library : Owner<cublasHandle_t, cublasDestroy> {
  Library() { check(cublasCreate(&handle_)); }
};

// cuBLAS stores a matrix column after column, so it takes ours for their transposes.
void launch(const ProductTask<float>& task) {
  static const Library library;
  const float one = 1;
  const float zero = 0;
  check(cublasSgemm(library, CUBLAS_OP_N, CUBLAS_OP_N, task.columns, task.rows, task.inner, &one,
                    task.b, task.columns, task.a, task.inner, &zero, task.c, task.columns));
}

const bool entered = (solvers().push_back({"cuBLAS", {"matmul", 0, launch}}), true);

}  // namespace
}  // namespace toy::bench
#endif
