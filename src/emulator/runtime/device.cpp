// The device's properties, its errors, and the running of a grid.
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "device.hpp"

using namespace emulator;

namespace {

std::int64_t volume(dim3 size) { return std::int64_t{size.x} * size.y * size.z; }

bool fits(dim3 size, const int (&most)[3]) {
  const auto within = [](std::int64_t extent, int limit) { return extent >= 1 && extent <= limit; };
  return within(size.x, most[0]) && within(size.y, most[1]) && within(size.z, most[2]);
}

// No order among threads is promised, so they run backwards too.
template <typename Visit>
void for_each_index(dim3 size, uint3& index, const Visit& visit) {
  const bool backwards = device().order == Order::newest_first;
  const auto nth = [backwards](unsigned i, unsigned extent) {
    return backwards ? extent - 1 - i : i;
  };
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (unsigned x = 0; x < size.x; ++x) {
        index = {nth(x, size.x), nth(y, size.y), nth(z, size.z)};
        visit();
      }
    }
  }
}

struct ErrorWords {
  cudaError_t error;
  const char* name;
  const char* text;
};

ErrorWords words_for(cudaError_t error) {
#define MYTOY_WORDS(name, value, text) ErrorWords{name, #name, text},
  for (const ErrorWords& words : {MYTOY_CUDA_ERRORS(MYTOY_WORDS)}) {
    if (words.error == error) return words;
  }
  return {error, "cudaErrorUnknown", "unknown error"};
}

}  // namespace

Device& emulator::device() {
  static Device* const only = [] {
    auto* made = new Device;
    made->memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    return made;
  }();
  return *only;
}

void emulator::add_observer(Observer& observer) { device().observers.push_back(&observer); }
void emulator::set_order(Order order) { device().order = order; }
void emulator::set_memory_bytes(std::size_t bytes) { device().memory_bytes = bytes; }

cudaError_t emulator::fail(cudaError_t error) {
  if (error == cudaErrorIllegalAddress) device().sticky_error = error;
  return device().last_error = error;
}

void emulator::enqueue_kernel(const Configuration& launch, std::function<void()> thread,
                              std::initializer_list<const void*> pointers) {
  const cudaDeviceProp limits;
  if (!fits(launch.grid, limits.maxGridSize) || !fits(launch.block, limits.maxThreadsDim) ||
      volume(launch.block) > limits.maxThreadsPerBlock ||
      launch.shared_bytes > limits.sharedMemPerBlock) {
    notify(&Observer::launch_rejected, launch);
    fail(cudaErrorInvalidConfiguration);
    return;
  }
  // A CPU could follow a pointer to host memory, and would pass a kernel that fails on a GPU.
  const bool given_host_memory = std::any_of(
      pointers.begin(), pointers.end(),
      [](const void* pointer) { return pointer != nullptr && !is_visible_to_device(pointer); });
  const auto run = [=, thread = std::move(thread)] {
    if (given_host_memory) {
      fail(cudaErrorIllegalAddress);
      return;
    }
    gridDim = launch.grid;
    blockDim = launch.block;
    for_each_index(launch.grid, blockIdx, [&] { for_each_index(launch.block, threadIdx, thread); });
  };
  submit(launch.stream, run, Operation{launch.stream, launch});
}

const char* cudaGetErrorName(cudaError_t error) { return words_for(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return words_for(error).text; }
cudaError_t cudaGetLastError() { return std::exchange(device().last_error, device().sticky_error); }
cudaError_t cudaPeekAtLastError() { return device().last_error; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  properties->totalGlobalMem = emulator::device().memory_bytes;
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaDeviceProp has;
  const std::map<cudaDeviceAttr, int> values{
      {cudaDevAttrMaxThreadsPerBlock, has.maxThreadsPerBlock},
      {cudaDevAttrMaxGridDimX, has.maxGridSize[0]},
      {cudaDevAttrWarpSize, has.warpSize},
      {cudaDevAttrClockRate, 1'000'000},
      {cudaDevAttrMultiProcessorCount, has.multiProcessorCount},
      {cudaDevAttrKernelExecTimeout, 0},
      {cudaDevAttrMemoryClockRate, 1'000'000},
      {cudaDevAttrL2CacheSize, has.l2CacheSize},
      {cudaDevAttrMaxThreadsPerMultiProcessor, has.maxThreadsPerMultiProcessor},
      {cudaDevAttrAsyncEngineCount, has.asyncEngineCount},
      {cudaDevAttrComputeCapabilityMajor, has.major},
      {cudaDevAttrComputeCapabilityMinor, has.minor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, has.maxBlocksPerMultiProcessor}};
  if (values.count(attribute) == 0) return fail(cudaErrorInvalidValue);
  *value = values.at(attribute);
  return cudaSetDevice(device);
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
