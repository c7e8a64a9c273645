// cuSPARSE: the product of a sparse matrix and a vector, in the formats CSR, CSC and COO.
#include <Eigen/SparseCore>

#include "blas.hpp"

using namespace emulator;

namespace {

constexpr Statuses sparse_statuses{1, 3, 6};

// CSC is kept as the CSR of the transposed matrix.
struct SparseMatrix {
  s64 rows, columns;
  Operand outer, inner, values;  // For COO, `outer` has a row for each entry, and not offsets.
  int base;                      // of the indices: 0 or 1
  bool is_transposed, has_offsets;
};

cudaDataType type_of_index(int index_type) { return index_type == 3 ? CUDA_R_64I : CUDA_R_32I; }

std::vector<s64> indices_in(const Routine& routine, const Operand& list, int base, s64 most,
                            bool must_rise) {
  std::vector<s64> indices(list.count());
  routine.read(list, indices.data());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const s64 index = indices[i] -= base;
    const bool falls = must_rise && i > 0 && index < indices[i - 1];
    if (index >= 0 && index <= most && !falls) continue;
    routine.refuse("wrong index in a sparse matrix",
                   "finds " + with_commas(index + base) + " in " + list.name + '[' +
                       std::to_string(i) + "], " +
                       (falls ? "which is less than the value before it"
                              : "where " + std::to_string(base) + " to " +
                                    with_commas(most + base) + " is allowed"),
                   "Check the index base, the type of the indices and the order of the arrays. The "
                   "entries must be sorted by row, or by column for CSC.");
  }
  return indices;
}

std::vector<s64> offsets_of(const Routine& routine, const SparseMatrix& matrix) {
  if (matrix.has_offsets)
    return indices_in(routine, matrix.outer, matrix.base, matrix.values.count(), true);
  const std::vector<s64> rows =
      indices_in(routine, matrix.outer, matrix.base, matrix.rows - 1, true);
  std::vector<s64> offsets(matrix.rows + 1);
  for (s64 row = 0; row <= matrix.rows; ++row)
    offsets[row] = std::lower_bound(rows.begin(), rows.end(), row) - rows.begin();
  return offsets;
}

Eigen::VectorXd dense_values(const Routine& routine, const Operand& list) {
  Eigen::VectorXd values(list.count());
  routine.read(list, values.data());
  return values;
}

Eigen::VectorXd sparse_product(const Routine& routine, const SparseMatrix& matrix, bool transposes,
                               const Operand& x) {
  const std::vector<s64> offsets = offsets_of(routine, matrix);
  const std::vector<s64> columns =
      indices_in(routine, matrix.inner, matrix.base, matrix.columns - 1, false);
  const Eigen::VectorXd values = dense_values(routine, matrix.values);
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor, s64>> a(
      matrix.rows, matrix.columns, values.size(), offsets.data(), columns.data(), values.data());
  if (transposes) return a.transpose() * dense_values(routine, x);
  return a * dense_values(routine, x);
}

int create_matrix(void** descriptor, const SparseMatrix& matrix) {
  *descriptor = remember(std::make_shared<SparseMatrix>(matrix));
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
// Each function for a descriptor has a twin whose name has Const.
#define MYTOY_DESCRIPTORS(Const)                                                                 \
  int cusparseCreate##Const##Csr(void** matrix, s64 rows, s64 columns, s64 count, void* offsets, \
                                 void* indices, void* values, int offset_type, int index_type,   \
                                 int base, cudaDataType type) {                                  \
    return create_matrix(                                                                        \
        matrix,                                                                                  \
        {rows, columns, list_of("csrRowOffsets", offsets, type_of_index(offset_type), rows + 1), \
         list_of("csrColInd", indices, type_of_index(index_type), count),                        \
         list_of("csrValues", values, type, count), base, false, true});                         \
  }                                                                                              \
  int cusparseCreate##Const##Csc(void** matrix, s64 rows, s64 columns, s64 count, void* offsets, \
                                 void* indices, void* values, int offset_type, int index_type,   \
                                 int base, cudaDataType type) {                                  \
    return create_matrix(                                                                        \
        matrix, {columns, rows,                                                                  \
                 list_of("cscColOffsets", offsets, type_of_index(offset_type), columns + 1),     \
                 list_of("cscRowInd", indices, type_of_index(index_type), count),                \
                 list_of("cscValues", values, type, count), base, true, true});                  \
  }                                                                                              \
  int cusparseCreate##Const##Coo(void** matrix, s64 rows, s64 columns, s64 count, void* of_rows, \
                                 void* of_columns, void* values, int index_type, int base,       \
                                 cudaDataType type) {                                            \
    return create_matrix(                                                                        \
        matrix, {rows, columns, list_of("cooRowInd", of_rows, type_of_index(index_type), count), \
                 list_of("cooColInd", of_columns, type_of_index(index_type), count),             \
                 list_of("cooValues", values, type, count), base, false, false});                \
  }                                                                                              \
  int cusparseCreate##Const##DnVec(void** vector, s64 count, void* values, cudaDataType type) {  \
    *vector = remember(std::make_shared<Operand>(list_of("a vector", values, type, count)));     \
    return 0;                                                                                    \
  }

extern "C" {
MYTOY_DESCRIPTORS()
MYTOY_DESCRIPTORS(Const)

int cusparseCreate(void** handle) {
  return *handle = remember(std::make_shared<LibraryHandle>()), 0;
}
int cusparseDestroy(void* handle) { return forget(handle) ? 0 : sparse_statuses.not_initialised; }
int cusparseDestroySpMat(void* matrix) { return cusparseDestroy(matrix); }
int cusparseDestroyDnVec(void* vector) { return cusparseDestroy(vector); }
int cusparseDnVecSetValues(Operand* vector, void* values) { return vector->first = values, 0; }

int cusparseSetStream(LibraryHandle* handle, cudaStream_t stream) {
  return use_setting("cusparseSetStream", handle, sparse_statuses,
                     [&] { handle->stream = stream; });
}
int cusparseSetPointerMode(LibraryHandle* handle, int mode) {
  return use_setting("cusparseSetPointerMode", handle, sparse_statuses,
                     [&] { handle->pointer_mode = mode; });
}

const char* cusparseGetErrorName(int status) {
  return status == 0   ? "CUSPARSE_STATUS_SUCCESS"
         : status == 1 ? "CUSPARSE_STATUS_NOT_INITIALIZED"
         : status == 3 ? "CUSPARSE_STATUS_INVALID_VALUE"
                       : "CUSPARSE_STATUS_EXECUTION_FAILED";
}
const char* cusparseGetErrorString(int status) {
  return status == 0 ? "success" : cusparseGetErrorName(status);
}

// The buffer is never used, but programs expect cudaMalloc to give them one.
int cusparseSpMV_bufferSize(void*, int, void*, void*, void*, void*, void*, int, int,
                            std::size_t* bytes) {
  return *bytes = 8, 0;
}
int cusparseSpMV_preprocess(void*, int, void*, void*, void*, void*, void*, int, int, void*) {
  return 0;
}

int cusparseSpMV(LibraryHandle* handle, int operation, const void* alpha_at, const SparseMatrix* a,
                 const Operand* x_at, const void* beta_at, const Operand* y_at, cudaDataType type,
                 int, void*) {
  return call_routine("cusparseSpMV", handle, sparse_statuses, [&](const Routine& call) {
    if (!is_remembered(a) || !is_remembered(x_at) || !is_remembered(y_at))
      call.refuse("no descriptor", "gives a descriptor that was never created, or is destroyed",
                  "Create one for the matrix and one for each vector, as cusparseCreateCsr and "
                  "cusparseCreateDnVec do.");
    if (is_complex(type) || bytes_of(a->values.type) == 0)
      call.needs_gpu("with this type of element");
    const bool transposes = (operation != 0) != a->is_transposed;
    const s64 rows = transposes ? a->columns : a->rows, columns = transposes ? a->rows : a->columns;
    const Operand x = list_of("vecX", x_at->first, x_at->type, x_at->count()),
                  y = list_of("vecY", y_at->first, y_at->type, y_at->count());
    if (x.count() != columns || y.count() != rows)
      call.refuse("sizes that do not match",
                  "multiplies " + counted(rows, "row") + " and " + counted(columns, "column") +
                      " by " + counted(x.count(), "element") + ", into " + with_commas(y.count()),
                  "The first vector needs an element for each column, and the second vector one "
                  "for each row.");
    const Number alpha = call.number(*handle, "alpha", alpha_at, type),
                 beta = call.number(*handle, "beta", beta_at, type);
    const Work work{Work::sparse_product, a->outer.bytes() + a->inner.bytes() + a->values.bytes() +
                                              x.bytes() + y.bytes()};
    return call.submit(handle->stream, work, [=, matrix = *a](const Routine& routine) {
      Eigen::VectorXd sum =
          routine.value_of(alpha).real() * sparse_product(routine, matrix, transposes, x);
      if (const double factor = routine.value_of(beta).real(); factor != 0)
        sum += factor * dense_values(routine, y);
      routine.write(y, sum.data());
    });
  });
}
}
// NOLINTEND(readability-named-parameter)
