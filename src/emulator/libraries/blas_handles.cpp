// cuBLAS: handles, their settings, and its copies.
#include "blas.hpp"
#include "emulator/runtime/copies.hpp"

using namespace emulator;

namespace {

// The sizes count elements. The copy's own checks name a fault.
int copy_columns(int rows, int columns, std::size_t bytes, const void* from, int from_leading,
                 void* to, int to_leading, cudaMemcpyKind kind, Timing timing) {
  constexpr int invalid_value = 7, mapping_error = 11;
  if (rows < 0 || columns < 0 || from_leading <= 0 || to_leading <= 0) return invalid_value;
  const bool has_gaps = from_leading != rows || to_leading != rows;
  const cudaExtent extent{rows * bytes * (has_gaps ? 1 : columns),
                          has_gaps ? static_cast<std::size_t>(columns) : 1, 1};
  return copy({to, to_leading * bytes}, {from, from_leading * bytes}, extent, kind, timing) ==
                 cudaSuccess
             ? 0
             : mapping_error;
}

std::pair<const char*, const char*> words_for_status(int status) {
  switch (status) {
    case 0:
      return {"CUBLAS_STATUS_SUCCESS", "success"};
    case 1:
      return {"CUBLAS_STATUS_NOT_INITIALIZED", "the handle was not created"};
    case 7:
      return {"CUBLAS_STATUS_INVALID_VALUE", "an argument is not valid"};
    case 11:
      return {"CUBLAS_STATUS_MAPPING_ERROR", "a copy has failed"};
    default:
      return {"CUBLAS_STATUS_EXECUTION_FAILED", "the routine could not run"};
  }
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter, bugprone-macro-parentheses)
extern "C" {

int cublasCreate_v2(void** handle) {
  return *handle = remember(std::make_shared<LibraryHandle>()), 0;
}
// As NVIDIA's does, it waits for the device.
int cublasDestroy_v2(void* handle) { return cudaDeviceSynchronize(), forget(handle) ? 0 : 1; }
// Programs often make this handle beside the other one, whether they use it or not.
int cublasLtCreate(void** handle) { return cublasCreate_v2(handle); }
int cublasLtDestroy(void* handle) { return cublasDestroy_v2(handle); }

#define MYTOY_SETTING(Name, version, Type, member)                                                 \
  int cublasSet##Name##version(LibraryHandle* handle, Type value) {                                \
    return use_setting("cublasSet" #Name, handle, blas_statuses, [&] { handle->member = value; }); \
  }                                                                                                \
  int cublasGet##Name##version(LibraryHandle* handle, Type* value) {                               \
    return use_setting("cublasGet" #Name, handle, blas_statuses,                                   \
                       [&] { *value = handle->member; });                                          \
  }
MYTOY_SETTING(Stream, _v2, cudaStream_t, stream)
MYTOY_SETTING(PointerMode, _v2, int, pointer_mode)
MYTOY_SETTING(MathMode, , int, math_mode)

int cublasSetWorkspace_v2(void*, void*, std::size_t) { return 0; }
int cublasSetAtomicsMode(void*, int) { return 0; }
int cublasGetVersion_v2(void*, int* version) { return *version = CUDART_VERSION * 10, 0; }
const char* cublasGetStatusName(int status) { return words_for_status(status).first; }
const char* cublasGetStatusString(int status) { return words_for_status(status).second; }

#define MYTOY_COPIES(Way, kind)                                                                   \
  int cublas##Way##Matrix(int rows, int columns, int bytes, const void* from, int from_leading,   \
                          void* to, int to_leading) {                                             \
    return copy_columns(rows, columns, bytes, from, from_leading, to, to_leading, kind, {});      \
  }                                                                                               \
  int cublas##Way##MatrixAsync(int rows, int columns, int bytes, const void* from,                \
                               int from_leading, void* to, int to_leading, cudaStream_t stream) { \
    return copy_columns(rows, columns, bytes, from, from_leading, to, to_leading, kind,           \
                        {stream, true});                                                          \
  }                                                                                               \
  int cublas##Way##Vector(int count, int bytes, const void* from, int from_step, void* to,        \
                          int to_step) {                                                          \
    return copy_columns(1, count, bytes, from, from_step, to, to_step, kind, {});                 \
  }                                                                                               \
  int cublas##Way##VectorAsync(int count, int bytes, const void* from, int from_step, void* to,   \
                               int to_step, cudaStream_t stream) {                                \
    return copy_columns(1, count, bytes, from, from_step, to, to_step, kind, {stream, true});     \
  }
MYTOY_COPIES(Set, cudaMemcpyHostToDevice)
MYTOY_COPIES(Get, cudaMemcpyDeviceToHost)
}
// NOLINTEND(readability-named-parameter, bugprone-macro-parentheses)
