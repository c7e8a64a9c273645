// Launching kernels, and asking about them.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "emulator/device_api.hpp"
#include "emulator/stream_api.hpp"
#include "emulator/vectors.hpp"

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100
};

// Registers and local memory are nvcc's choice, and are given as 0.
struct cudaFuncAttributes {
  std::size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

namespace emulator {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
};

// A translated kernel launches itself when it is called. `kernel<<<a, b>>>(x)` becomes
// `(configure(a, b), kernel(x))`, so overloads, defaults and conversions work as in any call.
void configure(dim3 grid, dim3 block, std::size_t shared_bytes = 0, cudaStream_t stream = nullptr);

// A kernel as the runtime's functions take it. The translator puts a cast to this type between
// (void*) and a kernel's name, so that the runtime learns its parameters.
class KernelAddress {
 public:
  // Calls the kernel with what `arguments` point to.
  using Caller = void (*)(void* kernel, void** arguments);

  KernelAddress(const void* known) : address_(const_cast<void*>(known)) {}
  template <typename... Parameters>
  KernelAddress(void (*kernel)(Parameters...)) : address_(reinterpret_cast<void*>(kernel)) {
    introduce(address_, [](void* address, void** arguments) {
      call<Parameters...>(address, arguments, std::index_sequence_for<Parameters...>());
    });
  }
  operator void*() const { return address_; }

 private:
  static void introduce(void* kernel, Caller caller);

  template <typename... Parameters, std::size_t... i>
  static void call(void* kernel, [[maybe_unused]] void** arguments, std::index_sequence<i...>) {
    reinterpret_cast<void (*)(Parameters...)>(kernel)(
        *static_cast<std::decay_t<Parameters>*>(arguments[i])...);
  }

  void* address_;
};

}  // namespace emulator

cudaError_t cudaLaunchKernel(emulator::KernelAddress kernel, dim3 grid, dim3 block,
                             void** arguments, std::size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr);
cudaError_t cudaLaunchCooperativeKernel(emulator::KernelAddress kernel, dim3 grid, dim3 block,
                                        void** arguments, std::size_t shared_bytes = 0,
                                        cudaStream_t stream = nullptr);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, emulator::KernelAddress kernel);
cudaError_t cudaFuncSetAttribute(emulator::KernelAddress kernel, cudaFuncAttribute attribute,
                                 int value);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                          emulator::KernelAddress kernel,
                                                          int block_size, std::size_t shared_bytes);
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* block_size,
                                               emulator::KernelAddress kernel,
                                               std::size_t shared_bytes = 0, int limit = 0);

template <typename SharedBytesFor>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* blocks, int* block_size,
                                                           emulator::KernelAddress kernel,
                                                           SharedBytesFor shared_bytes_for,
                                                           int limit = 0) {
  int size = limit > 0 && limit < 1024 ? limit : 1024;
  while (size > 32 &&
         static_cast<std::size_t>(shared_bytes_for(size)) > cudaDeviceProp().sharedMemPerBlock)
    size -= 32;
  return cudaOccupancyMaxPotentialBlockSize(blocks, block_size, kernel, shared_bytes_for(size),
                                            size);
}
inline cudaError_t cudaFuncSetCacheConfig(emulator::KernelAddress, cudaFuncCache) {
  return cudaSuccess;
}
inline cudaError_t cudaFuncSetSharedMemConfig(emulator::KernelAddress, cudaSharedMemConfig) {
  return cudaSuccess;
}
