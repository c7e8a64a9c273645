// Choosing the device and asking about it. It answers as an H100 80GB HBM3 does, but has less
// memory.
#include <cstring>

#include "device.hpp"

using namespace emulator;

namespace {

constexpr int clock_khz = 1'980'000;
constexpr int memory_clock_khz = 2'619'000;

}  // namespace

cudaDeviceProp emulator::h100() {
  cudaDeviceProp card{};
  std::strcpy(card.name, "CPU back end");  // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
  card.major = 9;
  card.multiProcessorCount = 132;
  card.warpSize = warp_size;
  card.maxThreadsPerBlock = card.maxThreadsDim[0] = card.maxThreadsDim[1] = 1024;
  card.maxThreadsDim[2] = 64;
  card.maxGridSize[0] = 2'147'483'647;
  card.maxGridSize[1] = card.maxGridSize[2] = 65'535;
  card.maxThreadsPerMultiProcessor = 2048;
  card.maxBlocksPerMultiProcessor = 32;
  card.regsPerBlock = card.regsPerMultiprocessor = 65'536;
  card.totalConstMem = 64 << 10;
  card.sharedMemPerBlock = 48 << 10;
  card.sharedMemPerBlockOptin = 227 << 10;
  card.sharedMemPerMultiprocessor = 228 << 10;
  card.reservedSharedMemPerBlock = 1 << 10;
  card.memPitch = 2'147'483'647;
  card.textureAlignment = card.surfaceAlignment = 512;
  card.texturePitchAlignment = 32;
  card.maxTexture1D = card.maxTexture2D[0] = card.maxTexture2DLinear[0] = 131'072;
  card.maxTexture2D[1] = 65'536;
  card.maxTexture2DLinear[1] = 65'000;
  card.maxTexture3D[0] = card.maxTexture3D[1] = card.maxTexture3D[2] = 16'384;
  card.l2CacheSize = 50 << 20;
  card.memoryBusWidth = 5120;
  card.asyncEngineCount = 3;
  card.concurrentKernels = card.cooperativeLaunch = card.canMapHostMemory = card.unifiedAddressing =
      1;
  card.managedMemory = card.concurrentManagedAccess = card.hostRegisterSupported = card.ECCEnabled =
      1;
  card.canUseHostPointerForRegisteredMem = card.memoryPoolsSupported =
      card.streamPrioritiesSupported = 1;
  card.computePreemptionSupported = card.globalL1CacheSupported = card.localL1CacheSupported = 1;
#if CUDART_VERSION < 13000
  card.clockRate = clock_khz;
  card.memoryClockRate = memory_clock_khz;
  card.singleToDoublePrecisionPerfRatio = 2;
  card.deviceOverlap = 1;
#endif
  return card;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = h100();
  properties->totalGlobalMem = device_memory_bytes(the_device());
  return cudaSetDevice(device);
}

// The other attributes are of features that the CPU back end lacks, and are 0.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaDeviceProp card = h100();
  const std::pair<cudaDeviceAttr, std::size_t> answers[] = {
      {cudaDevAttrMaxThreadsPerBlock, card.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, card.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, card.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, card.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, card.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, card.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, card.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, card.sharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, card.totalConstMem},
      {cudaDevAttrWarpSize, card.warpSize},
      {cudaDevAttrMaxPitch, card.memPitch},
      {cudaDevAttrMaxRegistersPerBlock, card.regsPerBlock},
      {cudaDevAttrClockRate, clock_khz},
      {cudaDevAttrTextureAlignment, card.textureAlignment},
      {cudaDevAttrGpuOverlap, 1},
      {cudaDevAttrMultiProcessorCount, card.multiProcessorCount},
      {cudaDevAttrCanMapHostMemory, card.canMapHostMemory},
      {cudaDevAttrConcurrentKernels, card.concurrentKernels},
      {cudaDevAttrEccEnabled, card.ECCEnabled},
      {cudaDevAttrMemoryClockRate, memory_clock_khz},
      {cudaDevAttrGlobalMemoryBusWidth, card.memoryBusWidth},
      {cudaDevAttrL2CacheSize, card.l2CacheSize},
      {cudaDevAttrMaxThreadsPerMultiProcessor, card.maxThreadsPerMultiProcessor},
      {cudaDevAttrAsyncEngineCount, card.asyncEngineCount},
      {cudaDevAttrUnifiedAddressing, card.unifiedAddressing},
      {cudaDevAttrComputeCapabilityMajor, card.major},
      {cudaDevAttrComputeCapabilityMinor, card.minor},
      {cudaDevAttrStreamPrioritiesSupported, card.streamPrioritiesSupported},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, card.sharedMemPerMultiprocessor},
      {cudaDevAttrMaxRegistersPerMultiprocessor, card.regsPerMultiprocessor},
      {cudaDevAttrManagedMemory, card.managedMemory},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
      {cudaDevAttrConcurrentManagedAccess, card.concurrentManagedAccess},
      {cudaDevAttrComputePreemptionSupported, card.computePreemptionSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, card.canUseHostPointerForRegisteredMem},
      {cudaDevAttrCooperativeLaunch, card.cooperativeLaunch},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, card.sharedMemPerBlockOptin},
      {cudaDevAttrHostRegisterSupported, card.hostRegisterSupported},
      {cudaDevAttrMaxBlocksPerMultiprocessor, card.maxBlocksPerMultiProcessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, card.reservedSharedMemPerBlock},
      {cudaDevAttrMemoryPoolsSupported, card.memoryPoolsSupported}};
  if (attribute < 1 || attribute >= cudaDevAttrMax)
    return Entry().device.fail(cudaErrorInvalidValue);
  *value = 0;
  for (const auto& [asked, answer] : answers) {
    if (asked == attribute) *value = static_cast<int>(answer);
  }
  return cudaSetDevice(device);
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess
                     : Entry().device.fail(cudaErrorInvalidDevice,
                                           "The CPU back end has one device, number 0.");
}
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wishes*/) {
  return cudaGetDevice(device);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int /*device*/, int peer) {
  *can = 0;
  return cudaSetDevice(peer);
}
cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return Entry().device.fail(cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) { return cudaDeviceEnablePeerAccess(peer, 0); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  MYTOY_LOCK();
  if (device.limits.count(limit) == 0) return device.fail(cudaErrorUnsupportedLimit);
  *value = device.limits[limit];
  return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  MYTOY_LOCK();
  if (device.limits.count(limit) == 0) return device.fail(cudaErrorUnsupportedLimit);
  if (limit == cudaLimitMallocHeapSize) run_everything(device);
  if (limit == cudaLimitMallocHeapSize && device.has_used_heap)
    return device.fail(cudaErrorInvalidValue,
                       "The heap's size must be set before any kernel has called malloc or new.");
  if (limit == cudaLimitStackSize && value > 512 << 10)
    return device.fail(cudaErrorInvalidValue, "A thread's stack can have at most 512 KiB.");
  device.limits[limit] = value;
  return cudaSuccess;
}
