// cuBLAS, levels 2 and 3: gemv, ger, geam and the gemm family.
#include "blas.hpp"

using namespace emulator;

namespace {

// A matrix as a routine uses it, which may be the transpose of what is stored.
struct BlasMatrix {
  // `operation` counts none, transposed, and transposed with conjugates. The sizes are those after
  // it.
  BlasMatrix(const char* name, const char* leading_name, int operation, s64 rows, s64 columns,
             const void* first, cudaDataType type, s64 leading)
      : stored{name,
               first,
               type,
               operation == 0 ? rows : columns,
               operation == 0 ? columns : rows,
               leading,
               leading_name},
        operation(operation) {}

  template <typename Scalar>
  Dense<Scalar> read(const Routine& routine) const {
    Dense<Scalar> values(stored.rows, stored.columns);
    routine.read(stored, values.data());
    if (operation == 0) return values;
    if (operation == 2) values = values.conjugate();
    return values.transpose();
  }

  Operand stored;
  int operation;
};

// Halves and floats are computed as floats, which is twice as quick. Integers are exact as doubles.
template <typename Function>
void with_scalar_for(cudaDataType result, const Function& function) {
  if (is_complex(result)) return function(Complex());
  result == CUDA_R_64F || result == CUDA_R_32I ? function(0.0) : function(0.0F);
}

// BLAS does not read what it would multiply by 0.
template <typename Scalar, typename Values>
Dense<Scalar> scaled(const Routine& routine, Complex factor, const Values& values, s64 rows,
                     s64 columns) {
  if (factor == 0.0) return Dense<Scalar>::Zero(rows, columns);
  Dense<Scalar> result = values.template read<Scalar>(routine);
  return result *= as_scalar<Scalar>(factor);
}

template <typename Scalar>
void add_product(Dense<Scalar>& sum, Complex alpha, const Dense<Scalar>& a,
                 const Dense<Scalar>& b) {
  sum.noalias() += as_scalar<Scalar>(alpha) * a * b;
}

// The other matrices of a batch lie at a stride from the first, or a list in device memory has
// their addresses.
struct Batch {
  int count = 1;
  bool has_lists = false;
  std::array<s64, 3> strides{};

  BlasMatrix member(const Routine& routine, BlasMatrix matrix, int which, s64 number) const {
    Operand& stored = matrix.stored;
    s64 address =
        static_cast<s64>(address_of(stored.first) +
                         number * (has_lists ? 8 : strides[which] * bytes_of(stored.type)));
    if (has_lists)
      routine.read(
          {std::array{"Aarray", "Barray", "Carray"}[which], pointer_to(address), CUDA_R_64I},
          &address);
    stored.first = pointer_to(address);
    return matrix;
  }
};

struct Gemm {
  BlasMatrix a, b, c;
  const void *alpha, *beta;
  cudaDataType factor_type;
  bool may_use_tf32 = false;
};

// The values of cublasComputeType_t, or those of cudaDataType that older programs give.
Gemm with_compute_type(Gemm gemm, int compute) {
  const bool has_two_parts = is_complex(gemm.c.stored.type);
  const bool is_double = compute == 70 || compute == 71 || compute == 79 || compute == CUDA_R_64F ||
                         compute == CUDA_C_64F;
  gemm.factor_type = compute == 64 || compute == 65 || compute == CUDA_R_16F   ? CUDA_R_16F
                     : compute == 72 || compute == 73 || compute == CUDA_R_32I ? CUDA_R_32I
                     : is_double ? (has_two_parts ? CUDA_C_64F : CUDA_R_64F)
                                 : (has_two_parts ? CUDA_C_32F : CUDA_R_32F);
  gemm.may_use_tf32 = compute == 74 || compute == 75 || compute == 77;
  return gemm;
}

int multiply_matrices(const char* name, LibraryHandle* handle, const Gemm& gemm,
                      const Batch& batch) {
  return call_blas(name, handle, [&](const Routine& call) {
    for (const BlasMatrix* matrix : {&gemm.a, &gemm.b, &gemm.c}) {
      if (bytes_of(matrix->stored.type) == 0) call.needs_gpu("with this type of element");
      call.require_leading(matrix->stored);
    }
    const Number alpha = call.number(*handle, "alpha", gemm.alpha, gemm.factor_type);
    const Number beta = call.number(*handle, "beta", gemm.beta, gemm.factor_type);
    const Operand& c = gemm.c.stored;
    const auto depth =
        static_cast<double>(gemm.a.operation == 0 ? gemm.a.stored.columns : gemm.a.stored.rows);
    const Work work{
        Work::matrix_product,
        batch.count * (gemm.a.stored.bytes() + gemm.b.stored.bytes() +
                       c.bytes() * (beta.value == 0.0 ? 1 : 2)),
        (is_complex(c.type) ? 8 : 2) * depth * static_cast<double>(batch.count * c.count()),
        depth,
        gemm.a.stored.type,
        gemm.may_use_tf32 || handle->math_mode == 1 || handle->math_mode == 3};
    return call.submit(handle->stream, work, [=](const Routine& routine) {
      with_scalar_for(c.type, [&](auto zero) {
        using Scalar = decltype(zero);
        for (int i = 0; i < batch.count && c.count() > 0; ++i) {
          const BlasMatrix result = batch.member(routine, gemm.c, 2, i);
          Dense<Scalar> sum =
              scaled<Scalar>(routine, routine.value_of(beta), result, c.rows, c.columns);
          if (const Complex factor = routine.value_of(alpha); factor != 0.0) {
            const Dense<Scalar> a = batch.member(routine, gemm.a, 0, i).read<Scalar>(routine);
            add_product(sum, factor, a, batch.member(routine, gemm.b, 1, i).read<Scalar>(routine));
          }
          routine.write(result.stored, sum.data());
        }
      });
    });
  });
}

int multiply_vector(const char* name, LibraryHandle* handle, const void* alpha_at,
                    const BlasMatrix& a, const BlasVector& x, const void* beta_at,
                    const BlasVector& y) {
  return call_blas(name, handle, [&](const Routine& call) {
    call.require_leading(a.stored);
    const Number alpha = call.number(*handle, "alpha", alpha_at, a.stored.type),
                 beta = call.number(*handle, "beta", beta_at, a.stored.type);
    return call.submit(
        handle->stream, {Work::matrix_vector, a.stored.bytes()}, [=](const Routine& routine) {
          with_scalar_for(a.stored.type, [&](auto zero) {
            using Scalar = decltype(zero);
            Dense<Scalar> sum =
                scaled<Scalar>(routine, routine.value_of(beta), y, y.operand.count(), 1);
            add_product(sum, routine.value_of(alpha), a.read<Scalar>(routine),
                        x.read<Scalar>(routine));
            y.write(routine, sum);
          });
        });
  });
}

int add_outer_product(const char* name, LibraryHandle* handle, const void* alpha_at,
                      const BlasVector& x, const BlasVector& y, const BlasMatrix& a) {
  return call_blas(name, handle, [&](const Routine& call) {
    call.require_leading(a.stored);
    const Number alpha = call.number(*handle, "alpha", alpha_at, a.stored.type);
    return call.submit(handle->stream, {Work::streaming, 2 * a.stored.bytes()},
                       [=](const Routine& routine) {
                         Dense<double> sum = a.read<double>(routine);
                         add_product<double>(sum, routine.value_of(alpha), x.read<double>(routine),
                                             y.read<double>(routine).transpose());
                         routine.write(a.stored, sum.data());
                       });
  });
}

int add_matrices(const char* name, LibraryHandle* handle, const Gemm& geam) {
  return call_blas(name, handle, [&](const Routine& call) {
    for (const BlasMatrix* matrix : {&geam.a, &geam.b, &geam.c})
      call.require_leading(matrix->stored);
    const Number alpha = call.number(*handle, "alpha", geam.alpha, geam.factor_type),
                 beta = call.number(*handle, "beta", geam.beta, geam.factor_type);
    const Operand& c = geam.c.stored;
    return call.submit(
        handle->stream, {Work::streaming, (beta.value == 0.0 ? 2 : 3) * c.bytes()},
        [=](const Routine& routine) {
          Dense<double> sum =
              scaled<double>(routine, routine.value_of(alpha), geam.a, c.rows, c.columns);
          sum += scaled<double>(routine, routine.value_of(beta), geam.b, c.rows, c.columns);
          routine.write(c, sum.data());
        });
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_GEMM_START \
  LibraryHandle *handle, int transa, int transb, int m, int n, int k, const void *alpha
#define MYTOY_GEMM(a_type, b_type, c_type, factor_type)                                     \
  Gemm {                                                                                    \
    {"A", "lda", transa, m, k, a, a_type, lda}, {"B", "ldb", transb, k, n, b, b_type, ldb}, \
        {"C", "ldc", 0, m, n, c, c_type, ldc}, alpha, beta, factor_type                     \
  }
#define MYTOY_PLAIN_OPERANDS \
  const void *a, int lda, const void *b, int ldb, const void *beta, void *c, int ldc
#define MYTOY_TYPED_OPERANDS                                                                \
  const void *a, cudaDataType a_type, int lda, const void *b, cudaDataType b_type, int ldb, \
      const void *beta, void *c, cudaDataType c_type, int ldc

#define MYTOY_GEMMS(T, type, version)                                                             \
  int cublas##T##gemm##version(MYTOY_GEMM_START, MYTOY_PLAIN_OPERANDS) {                          \
    return multiply_matrices("cublas" #T "gemm", handle, MYTOY_GEMM(type, type, type, type), {}); \
  }                                                                                               \
  int cublas##T##gemmBatched(MYTOY_GEMM_START, MYTOY_PLAIN_OPERANDS, int count) {                 \
    return multiply_matrices("cublas" #T "gemmBatched", handle,                                   \
                             MYTOY_GEMM(type, type, type, type), {count, true});                  \
  }                                                                                               \
  int cublas##T##gemmStridedBatched(MYTOY_GEMM_START, const void* a, int lda, s64 a_stride,       \
                                    const void* b, int ldb, s64 b_stride, const void* beta,       \
                                    void* c, int ldc, s64 c_stride, int count) {                  \
    return multiply_matrices("cublas" #T "gemmStridedBatched", handle,                            \
                             MYTOY_GEMM(type, type, type, type),                                  \
                             {count, false, {a_stride, b_stride, c_stride}});                     \
  }
#define MYTOY_PRODUCTS(T, type)                                                                    \
  MYTOY_GEMMS(T, type, _v2)                                                                        \
  int cublas##T##gemv_v2(LibraryHandle* handle, int trans, int m, int n, const void* alpha,        \
                         const void* a, int lda, const void* x, int incx, const void* beta,        \
                         void* y, int incy) {                                                      \
    if (trans != 0) std::swap(m, n);                                                               \
    return multiply_vector("cublas" #T "gemv", handle, alpha,                                      \
                           {"A", "lda", trans, m, n, a, type, lda}, {"x", x, type, n, incx}, beta, \
                           {"y", y, type, m, incy});                                               \
  }
#define MYTOY_SUMS(T, type)                                                                       \
  int cublas##T##ger_v2(LibraryHandle* handle, int m, int n, const void* alpha, const void* x,    \
                        int incx, const void* y, int incy, void* a, int lda) {                    \
    return add_outer_product("cublas" #T "ger", handle, alpha, {"x", x, type, m, incx},           \
                             {"y", y, type, n, incy}, {"A", "lda", 0, m, n, a, type, lda});       \
  }                                                                                               \
  int cublas##T##geam(LibraryHandle* handle, int transa, int transb, int m, int n,                \
                      const void* alpha, const void* a, int lda, const void* beta, const void* b, \
                      int ldb, void* c, int ldc) {                                                \
    return add_matrices("cublas" #T "geam", handle,                                               \
                        {{"A", "lda", transa, m, n, a, type, lda},                                \
                         {"B", "ldb", transb, m, n, b, type, ldb},                                \
                         {"C", "ldc", 0, m, n, c, type, ldc},                                     \
                         alpha,                                                                   \
                         beta,                                                                    \
                         type});                                                                  \
  }

extern "C" {
MYTOY_FOR_BLAS_TYPES(MYTOY_PRODUCTS)
MYTOY_FOR_REAL_TYPES(MYTOY_SUMS)
MYTOY_GEMMS(H, CUDA_R_16F, )

int cublasSgemmEx(MYTOY_GEMM_START, MYTOY_TYPED_OPERANDS) {
  return multiply_matrices("cublasSgemmEx", handle, MYTOY_GEMM(a_type, b_type, c_type, CUDA_R_32F),
                           {});
}

int cublasGemmEx(MYTOY_GEMM_START, MYTOY_TYPED_OPERANDS, int compute, int /*algorithm*/) {
  return multiply_matrices("cublasGemmEx", handle,
                           with_compute_type(MYTOY_GEMM(a_type, b_type, c_type, c_type), compute),
                           {});
}

int cublasGemmBatchedEx(MYTOY_GEMM_START, MYTOY_TYPED_OPERANDS, int count, int compute,
                        int /*algorithm*/) {
  return multiply_matrices("cublasGemmBatchedEx", handle,
                           with_compute_type(MYTOY_GEMM(a_type, b_type, c_type, c_type), compute),
                           {count, true});
}

int cublasGemmStridedBatchedEx(MYTOY_GEMM_START, const void* a, cudaDataType a_type, int lda,
                               s64 a_stride, const void* b, cudaDataType b_type, int ldb,
                               s64 b_stride, const void* beta, void* c, cudaDataType c_type,
                               int ldc, s64 c_stride, int count, int compute, int /*algorithm*/) {
  return multiply_matrices("cublasGemmStridedBatchedEx", handle,
                           with_compute_type(MYTOY_GEMM(a_type, b_type, c_type, c_type), compute),
                           {count, false, {a_stride, b_stride, c_stride}});
}
}
// NOLINTEND(bugprone-macro-parentheses)
