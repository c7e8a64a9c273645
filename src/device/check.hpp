#pragma once

#include <cuda_runtime.h>

// Throws, with the place, the call and what to do, unless a CUDA call succeeded.
#define CUDA_CHECK(...) ::toy::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace toy {

[[noreturn]] void throw_cuda_error(cudaError_t error, const char* call, const char* file, int line);

inline void check_cuda(cudaError_t error, const char* call, const char* file, int line) {
  if (error != cudaSuccess) throw_cuda_error(error, call, file, line);
}

}  // namespace toy
