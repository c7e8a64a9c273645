#include "older_cuda.hpp"

namespace emulator::driver {
namespace {

constexpr const char* removed_names = R"(
#pragma GCC system_header
#include <cuda_runtime.h>
#if CUDART_VERSION >= 13000
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#ifdef __cplusplus
struct cudaDeviceProp12 : cudaDeviceProp {
  int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode;
};
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp12* card, int device) {
  cudaDeviceGetAttribute(&card->clockRate, cudaDevAttrClockRate, 0);
  cudaDeviceGetAttribute(&card->memoryClockRate, cudaDevAttrMemoryClockRate, 0);
  cudaDeviceGetAttribute(&card->deviceOverlap, cudaDevAttrGpuOverlap, 0);
  cudaDeviceGetAttribute(&card->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, 0);
  cudaDeviceGetAttribute(&card->computeMode, cudaDevAttrComputeMode, 0);
  return cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(card), device);
}
#define cudaDeviceProp cudaDeviceProp12
inline cudaMemLocation emulator_location(int device) {
  cudaMemLocation place = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice};
  place.id = device;
  return place;
}
inline cudaError_t cudaMemPrefetchAsync(const void* first, size_t bytes, int device, cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(first, bytes, emulator_location(device), 0, stream);
}
inline cudaError_t cudaMemAdvise(const void* first, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(first, bytes, advice, emulator_location(device));
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, 0, count);
}
#endif
#endif
)";

}  // namespace

std::optional<Bridge> bridge_for(const std::string& errors, const WorkFolder& work) {
  if (holds(replaced(errors, "C++ 17", "C++17"), "requires at least C++17"))
    return Bridge{{"-std=c++17"}, "is built as C++17, because the headers of this CUDA need that"};
  for (const std::string name :
       {"cudaThreadSynchronize", "cudaThreadExit", "cudaThreadSetLimit", "cudaThreadSetCacheConfig",
        "memoryClockRate", "clockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode",
        "cudaMemPrefetchAsync", "cudaMemAdvise", "cudaGraphAddDependencies"}) {
    if (!holds(errors, name)) continue;
    write_file(work / "cuda_12.h", removed_names);
    return Bridge{
        {"-include", work / "cuda_12.h"},
        "uses " + name +
            " as CUDA 12 had it. The CPU back end accepts that, and CUDA 13 for a GPU does "
            "not"};
  }
  return {};
}

}  // namespace emulator::driver
