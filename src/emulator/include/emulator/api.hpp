// The runtime's host functions, with NVIDIA's names and values.
#pragma once

#include <cstddef>

#define CUDART_VERSION 12000

#define MYTOY_CUDA_ERRORS(X)                                                               \
  X(cudaSuccess, 0, "no error")                                                            \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                          \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                         \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                    \
  X(cudaErrorStubLibrary, 34, "the driver is a stub")                                      \
  X(cudaErrorInsufficientDriver, 35, "the driver is too old")                              \
  X(cudaErrorDevicesUnavailable, 46, "the device is busy")                                 \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                         \
  X(cudaErrorNoDevice, 100, "no device")                                                   \
  X(cudaErrorInvalidDevice, 101, "invalid device number")                                  \
  X(cudaErrorNoKernelImageForDevice, 209, "no kernel image for the device")                \
  X(cudaErrorUnsupportedPtxVersion, 222, "unsupported PTX")                                \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                        \
  X(cudaErrorIllegalState, 401, "the call is not allowed in this state")                   \
  X(cudaErrorNotReady, 600, "the work is not done yet")                                    \
  X(cudaErrorIllegalAddress, 700, "illegal memory access")                                 \
  X(cudaErrorLaunchOutOfResources, 701, "too many resources for a launch")                 \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                   \
  X(cudaErrorMisalignedAddress, 716, "misaligned address")                                 \
  X(cudaErrorSystemDriverMismatch, 803, "the driver's parts do not match")                 \
  X(cudaErrorStreamCaptureUnsupported, 900, "the call is not allowed during a capture")    \
  X(cudaErrorStreamCaptureInvalidated, 901, "an earlier error spoilt the capture")         \
  X(cudaErrorStreamCaptureMerge, 902, "two captures cannot be merged")                     \
  X(cudaErrorStreamCaptureUnmatched, 903, "the capture did not begin on this stream")      \
  X(cudaErrorStreamCaptureUnjoined, 904, "a captured stream was not joined")               \
  X(cudaErrorStreamCaptureIsolation, 905, "captured work cannot wait for work outside it") \
  X(cudaErrorStreamCaptureImplicit, 906, "the default stream cannot be used during a capture")

#define MYTOY_ENUMERATOR(name, value, text) name = (value),
enum cudaError_t { MYTOY_CUDA_ERRORS(MYTOY_ENUMERATOR) };
#undef MYTOY_ENUMERATOR
using cudaError = cudaError_t;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrMaxGridDimX = 5,
  cudaDevAttrWarpSize = 10,
  cudaDevAttrClockRate = 13,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrKernelExecTimeout = 17,
  cudaDevAttrMemoryClockRate = 36,
  cudaDevAttrL2CacheSize = 38,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39,
  cudaDevAttrAsyncEngineCount = 40,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor = 76,
  cudaDevAttrMaxBlocksPerMultiprocessor = 106,
};
constexpr unsigned cudaStreamDefault = 0;
constexpr unsigned cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventDefault = 0;
constexpr unsigned cudaEventBlockingSync = 1;
constexpr unsigned cudaEventDisableTiming = 2;
constexpr unsigned cudaHostAllocDefault = 0;

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;

struct cudaUUID_t {
  char bytes[16];
};

// A small GPU's properties, for code that sizes its launches by them.
struct cudaDeviceProp {
  char name[256] = "CPU back end";
  cudaUUID_t uuid = {};
  int major = 7;
  int minor = 5;
  int multiProcessorCount = 4;
  int warpSize = 32;
  int maxThreadsPerBlock = 1024;
  int maxThreadsPerMultiProcessor = 1024;
  int maxBlocksPerMultiProcessor = 16;
  int maxThreadsDim[3] = {1024, 1024, 64};
  int maxGridSize[3] = {2147483647, 65535, 65535};
  int regsPerBlock = 65536;
  int regsPerMultiprocessor = 65536;
  int l2CacheSize = 1 << 20;
  int memoryBusWidth = 128;
  int asyncEngineCount = 2;
  int concurrentKernels = 1;
  std::size_t sharedMemPerBlock = 48 << 10;
  std::size_t totalGlobalMem = 0;
};

const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** pointer, std::size_t bytes);
cudaError_t cudaMallocHost(void** pointer, std::size_t bytes);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream = nullptr);
cudaError_t cudaMemset(void* to, int byte, std::size_t bytes);
cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream = nullptr);

cudaError_t cudaStreamCreate(cudaStream_t* stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);

cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags = 0);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);

template <typename T>
cudaError_t cudaMalloc(T** pointer, std::size_t bytes) {
  return cudaMalloc(reinterpret_cast<void**>(pointer), bytes);
}
template <typename T>
cudaError_t cudaMallocHost(T** pointer, std::size_t bytes) {
  return cudaMallocHost(reinterpret_cast<void**>(pointer), bytes);
}
template <typename T>
cudaError_t cudaHostAlloc(T** pointer, std::size_t bytes, unsigned /*flags*/) {
  return cudaMallocHost(pointer, bytes);
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                        void* /*error_node*/, char* /*log*/,
                                        std::size_t /*log_size*/) {
  return cudaGraphInstantiate(executable, graph);
}
inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                 unsigned long long flags = 0) {
  return cudaGraphInstantiate(executable, graph, flags);
}

template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int block_size,
                                                          std::size_t /*shared*/) {
  const cudaDeviceProp device;
  const int fitting = device.maxThreadsPerMultiProcessor / block_size;
  *blocks =
      fitting < device.maxBlocksPerMultiProcessor ? fitting : device.maxBlocksPerMultiProcessor;
  return cudaSuccess;
}
template <typename Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* block_size, Kernel,
                                               std::size_t /*shared*/ = 0, int limit = 0) {
  *block_size = limit > 0 && limit < 1024 ? limit : 1024;
  *blocks = cudaDeviceProp().multiProcessorCount * (1024 / *block_size);
  return cudaSuccess;
}
