// Choosing the device and asking about it. It poses as a small GPU, for code that sizes its
// launches by the answers.
#pragma once

#include <cstddef>

#include "emulator/errors.hpp"

#define CUDART_VERSION 13000

struct cudaUUID_t {
  char bytes[16];
};

struct cudaDeviceProp {
  char name[256] = "CPU back end";
  cudaUUID_t uuid = {};
  int major = 7, minor = 5;
  int multiProcessorCount = 4;
  int warpSize = 32;
  int maxThreadsPerBlock = 1024;
  int maxThreadsPerMultiProcessor = 1024;
  int maxBlocksPerMultiProcessor = 16;
  int maxThreadsDim[3] = {1024, 1024, 64};
  int maxGridSize[3] = {2147483647, 65535, 65535};
  int regsPerBlock = 65536, regsPerMultiprocessor = 65536;
  std::size_t totalGlobalMem = 0;
  std::size_t totalConstMem = 64 << 10;
  std::size_t sharedMemPerBlock = 48 << 10;
  std::size_t sharedMemPerBlockOptin = 64 << 10, sharedMemPerMultiprocessor = 64 << 10;
  std::size_t reservedSharedMemPerBlock = 0;
  std::size_t memPitch = 2147483647;
  std::size_t textureAlignment = 512, texturePitchAlignment = 32, surfaceAlignment = 512;
  int l2CacheSize = 1 << 20, persistingL2CacheMaxSize = 0, accessPolicyMaxWindowSize = 0;
  int clockRate = 1'000'000, memoryClockRate = 1'000'000, memoryBusWidth = 128;
  int asyncEngineCount = 2, singleToDoublePrecisionPerfRatio = 32;

  int deviceOverlap = 1, concurrentKernels = 1, cooperativeLaunch = 1;
  int canMapHostMemory = 1, unifiedAddressing = 1, managedMemory = 1, concurrentManagedAccess = 1;
  int hostRegisterSupported = 1, canUseHostPointerForRegisteredMem = 1, memoryPoolsSupported = 1;
  int streamPrioritiesSupported = 1, computePreemptionSupported = 1;
  int globalL1CacheSupported = 1, localL1CacheSupported = 1;

  int integrated = 0, computeMode = 0, kernelExecTimeoutEnabled = 0, ECCEnabled = 0, tccDriver = 0;
  int pageableMemoryAccess = 0, directManagedMemAccessFromHost = 0, hostNativeAtomicSupported = 0;
  int isMultiGpuBoard = 0, multiGpuBoardGroupID = 0, cooperativeMultiDeviceLaunch = 0;
  int pciBusID = 0, pciDeviceID = 0, pciDomainID = 0, clusterLaunch = 0;
  int maxTexture1D = 0, maxTexture2D[2] = {}, maxTexture3D[3] = {};
  int maxTexture1DLayered[2] = {}, maxTexture2DLayered[3] = {};
};

// The name after cudaDevAttr, NVIDIA's number for it, and the property that answers it.
#define MYTOY_DEVICE_ATTRIBUTES(X)                                            \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                                \
  X(MaxBlockDimX, 2, maxThreadsDim[0])                                        \
  X(MaxBlockDimY, 3, maxThreadsDim[1])                                        \
  X(MaxBlockDimZ, 4, maxThreadsDim[2])                                        \
  X(MaxGridDimX, 5, maxGridSize[0])                                           \
  X(MaxGridDimY, 6, maxGridSize[1])                                           \
  X(MaxGridDimZ, 7, maxGridSize[2])                                           \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                            \
  X(TotalConstantMemory, 9, totalConstMem)                                    \
  X(WarpSize, 10, warpSize)                                                   \
  X(MaxPitch, 11, memPitch)                                                   \
  X(MaxRegistersPerBlock, 12, regsPerBlock)                                   \
  X(ClockRate, 13, clockRate)                                                 \
  X(TextureAlignment, 14, textureAlignment)                                   \
  X(GpuOverlap, 15, deviceOverlap)                                            \
  X(MultiProcessorCount, 16, multiProcessorCount)                             \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                          \
  X(Integrated, 18, integrated)                                               \
  X(CanMapHostMemory, 19, canMapHostMemory)                                   \
  X(ComputeMode, 20, computeMode)                                             \
  X(ConcurrentKernels, 31, concurrentKernels)                                 \
  X(EccEnabled, 32, ECCEnabled)                                               \
  X(PciBusId, 33, pciBusID)                                                   \
  X(PciDeviceId, 34, pciDeviceID)                                             \
  X(TccDriver, 35, tccDriver)                                                 \
  X(MemoryClockRate, 36, memoryClockRate)                                     \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth)                                 \
  X(L2CacheSize, 38, l2CacheSize)                                             \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)             \
  X(AsyncEngineCount, 40, asyncEngineCount)                                   \
  X(UnifiedAddressing, 41, unifiedAddressing)                                 \
  X(PciDomainId, 50, pciDomainID)                                             \
  X(ComputeCapabilityMajor, 75, major)                                        \
  X(ComputeCapabilityMinor, 76, minor)                                        \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)                 \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)         \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)                 \
  X(ManagedMemory, 83, managedMemory)                                         \
  X(HostNativeAtomicSupported, 86, hostNativeAtomicSupported)                 \
  X(SingleToDoublePrecisionPerfRatio, 87, singleToDoublePrecisionPerfRatio)   \
  X(PageableMemoryAccess, 88, pageableMemoryAccess)                           \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess)                     \
  X(ComputePreemptionSupported, 90, computePreemptionSupported)               \
  X(CanUseHostPointerForRegisteredMem, 91, canUseHostPointerForRegisteredMem) \
  X(CooperativeLaunch, 95, cooperativeLaunch)                                 \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)                 \
  X(HostRegisterSupported, 99, hostRegisterSupported)                         \
  X(DirectManagedMemAccessFromHost, 101, directManagedMemAccessFromHost)      \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)              \
  X(ReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock)             \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported)                          \
  X(ClusterLaunch, 120, clusterLaunch)

#define MYTOY_ENUMERATOR(name, value, property) cudaDevAttr##name = (value),
enum cudaDeviceAttr { MYTOY_DEVICE_ATTRIBUTES(MYTOY_ENUMERATOR) };
#undef MYTOY_ENUMERATOR

enum cudaComputeMode {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess
};
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte
};
constexpr unsigned cudaDeviceScheduleAuto = 0, cudaDeviceScheduleSpin = 1,
                   cudaDeviceScheduleYield = 2, cudaDeviceScheduleBlockingSync = 4,
                   cudaDeviceBlockingSync = 4, cudaDeviceMapHost = 8,
                   cudaDeviceLmemResizeToMax = 16;

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();

inline cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
inline cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) {
  return cudaGetDevice(device);
}
inline cudaError_t cudaDeviceCanAccessPeer(int* can, int /*device*/, int peer) {
  *can = 0;
  return cudaSetDevice(peer);
}
inline cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return cudaErrorInvalidDevice; }
inline cudaError_t cudaDeviceDisablePeerAccess(int) { return cudaErrorInvalidDevice; }
// Names from before CUDA 13.
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

// These change only speed, or what a profiler records.
inline cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
inline cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
inline cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  *flags = cudaDeviceMapHost;
  return cudaSuccess;
}
inline cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  *preference = cudaFuncCachePreferNone;
  return cudaSuccess;
}
inline cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  *banks = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}
inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
