// cuSPARSE's two CSR algorithms, preprocessed, as solutions of spmv. Our columns are its rows.
#ifdef __NVCC__  // the linter has no cuSPARSE
#include <cusparse.h>

#include "common/error.hpp"
#include "gpu/toy.cuh"
#include "solvers.hpp"

namespace toy::bench {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw GpuError(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

template <typename Handle, auto destroy>
struct Created : Owner<Handle, destroy> {
  template <typename Create, typename... Arguments>
  explicit Created(Create create, Arguments... arguments) {
    check(create(&this->handle_, arguments...));
  }
};

// A program opens the library once, so that is no part of preparing a matrix.
cusparseHandle_t library() {
  static const Created<cusparseHandle_t, cusparseDestroy> handle(cusparseCreate);
  return handle;
}

template <typename T, cusparseSpMVAlg_t algorithm>
class Product {
 public:
  explicit Product(const Task<T>& task)
      : matrix_(cusparseCreateConstCsr, task.columns, task.rows, task.nonzeros, task.column_start,
                task.row, task.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO, type),
        x_(cusparseCreateConstDnVec, task.rows, task.x, type),
        y_(cusparseCreateDnVec, task.columns, task.output, type) {
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    scratch_ = DeviceArray<char>(bytes);
    call(cusparseSpMV_preprocess, scratch_.get());
  }

  static Product prepare(const Task<T>& task) { return Product(task); }
  static void launch(const Task<T>& /*task*/, const Product& product) {
    product.call(cusparseSpMV, product.scratch_.get());
  }

 private:
  static constexpr cudaDataType type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

  // cuSPARSE's three steps differ only in their last argument.
  template <typename Step, typename Last>
  void call(Step step, Last last) const {
    const T one = 1;
    const T zero = 0;
    check(step(library(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_, type,
               algorithm, last));
  }

  Created<cusparseConstSpMatDescr_t, cusparseDestroySpMat> matrix_;
  Created<cusparseConstDnVecDescr_t, cusparseDestroyDnVec> x_;
  Created<cusparseDnVecDescr_t, cusparseDestroyDnVec> y_;
  DeviceArray<char> scratch_;
};

template <typename... Products>
bool enter() {
  (solvers().push_back({"cuSPARSE", {"spmv", 0, Products::prepare, Products::launch}}), ...);
  return true;
}

const bool entered =
    enter<Product<float, CUSPARSE_SPMV_CSR_ALG1>, Product<float, CUSPARSE_SPMV_CSR_ALG2>,
          Product<double, CUSPARSE_SPMV_CSR_ALG1>, Product<double, CUSPARSE_SPMV_CSR_ALG2>>();

}  // namespace
}  // namespace toy::bench
#endif
