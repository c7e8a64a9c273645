// CUDA_CHECK, and owners of CUDA resources. Each converts to the plain handle that CUDA's functions
// take.
#pragma once

#include <cuda_runtime.h>
#include <cstddef>
#include <utility>

// Throws, with the place, the call and what to do, unless a CUDA call succeeded.
#define CUDA_CHECK(...) ::toy::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace toy {

[[noreturn]] void throw_cuda_error(cudaError_t error, const char* call, const char* file, int line);

inline void check_cuda(cudaError_t error, const char* call, const char* file, int line) {
  if (error != cudaSuccess) throw_cuda_error(error, call, file, line);
}

template <typename Handle, auto destroy>
class Owner {
 public:
  Owner() = default;
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owner& operator=(Owner&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() {
    if (handle_ != nullptr) destroy(handle_);
  }

  operator Handle() const { return handle_; }
  Handle get() const { return handle_; }

 protected:
  Handle handle_ = nullptr;
};

// Waits for nothing unless it is told to, not even for the default stream.
struct Stream : Owner<cudaStream_t, cudaStreamDestroy> {
  Stream() { CUDA_CHECK(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
};

// For making one stream wait for another. It records no time.
struct Event : Owner<cudaEvent_t, cudaEventDestroy> {
  Event() { CUDA_CHECK(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming)); }
};

// Recorded work, ready for cudaGraphLaunch.
struct Graph : Owner<cudaGraphExec_t, cudaGraphExecDestroy> {
  Graph() = default;
  explicit Graph(cudaGraph_t recording) {
    CUDA_CHECK(cudaGraphInstantiate(&handle_, recording, 0));
  }
};

// Ends the recording that cudaStreamBeginCapture began on `stream`.
inline Graph end_capture(cudaStream_t stream) {
  cudaGraph_t recording = nullptr;
  CUDA_CHECK(cudaStreamEndCapture(stream, &recording));
  Graph graph(recording);
  CUDA_CHECK(cudaGraphDestroy(recording));
  return graph;
}

template <typename T>
struct DeviceArray : Owner<T*, cudaFree> {
  DeviceArray() = default;
  explicit DeviceArray(std::size_t count) {
    CUDA_CHECK(cudaMalloc(&this->handle_, count * sizeof(T)));
  }
};

// Host memory that the GPU can copy from and to by itself.
template <typename T>
struct PinnedArray : Owner<T*, cudaFreeHost> {
  PinnedArray() = default;
  explicit PinnedArray(std::size_t count) {
    CUDA_CHECK(cudaMallocHost(&this->handle_, count * sizeof(T)));
  }
};

}  // namespace toy
