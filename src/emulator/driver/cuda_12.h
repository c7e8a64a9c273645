// Names that CUDA 13 has removed. The driver adds this header to a file that asks for one of them.
#pragma GCC system_header
#include <cuda_runtime.h>

#if CUDART_VERSION >= 13000
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#ifdef __cplusplus
namespace thrust {
template <typename A, typename R>
struct unary_function {
  typedef A argument_type;
  typedef R result_type;
};
template <typename A, typename B, typename R>
struct binary_function {
  typedef R result_type;
};
}  // namespace thrust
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
  cudaMemLocation place = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost
                                                     : cudaMemLocationTypeDevice};
  place.id = device;
  return place;
}
inline cudaError_t cudaMemPrefetchAsync(const void* first, size_t bytes, int device,
                                        cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(first, bytes, emulator_location(device), 0, stream);
}
inline cudaError_t cudaMemAdvise(const void* first, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(first, bytes, advice, emulator_location(device));
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, 0, count);
}
#endif
#endif
