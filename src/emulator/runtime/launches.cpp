// Launching kernels, and asking about them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "../warps/grid.hpp"
#include "device.hpp"

using namespace emulator;

namespace {

struct Request {
  Configuration launch;
  const void* call_site = nullptr;
  bool only_asks = false;  // which kernel this is
};

struct Launcher {
  std::vector<Request> requests;  // a launch's arguments may launch too
  std::map<void*, KernelAddress::Caller> callers;
  Kernel* last_kernel = nullptr;
  cudaError_t last_result = cudaSuccess;
};

Launcher& launcher() {
  static auto* const only = new Launcher;
  return *only;
}

bool fits(dim3 size, const int (&most)[3]) {
  const auto within = [](std::int64_t extent, int limit) { return extent >= 1 && extent <= limit; };
  return within(size.x, most[0]) && within(size.y, most[1]) && within(size.z, most[2]);
}

int most_threads_of(const Kernel& kernel) {
  return kernel.most_threads > 0 ? kernel.most_threads : cudaDeviceProp().maxThreadsPerBlock;
}

std::size_t most_dynamic_shared_of(const Kernel& kernel) {
  const std::size_t usual = cudaDeviceProp().sharedMemPerBlock;
  return kernel.dynamic_shared_limit > 0 ? kernel.dynamic_shared_limit
                                         : usual - std::min(usual, kernel.static_shared_bytes);
}

int blocks_per_multiprocessor(const Kernel& kernel, std::int64_t threads,
                              std::size_t shared_bytes) {
  const cudaDeviceProp limits;
  if (threads < 1 || threads > most_threads_of(kernel)) return 0;
  const std::size_t by_threads = limits.maxThreadsPerMultiProcessor / ((threads + 31) / 32 * 32);
  const std::size_t by_shared = limits.sharedMemPerMultiprocessor /
                                std::max<std::size_t>(shared_bytes + kernel.static_shared_bytes, 1);
  return std::min(static_cast<int>(std::min(by_threads, by_shared)),
                  limits.maxBlocksPerMultiProcessor);
}

// Empty if the launch is possible.
std::string objection_to(const Configuration& launch, const Kernel& kernel) {
  const cudaDeviceProp limits;
  if (!fits(launch.grid, limits.maxGridSize))
    return "A grid needs at least 1 block along each axis, and at most 65,535 along y and z.";
  if (!fits(launch.block, limits.maxThreadsDim) || volume(launch.block) > most_threads_of(kernel))
    return "A block of this kernel needs 1 to " + with_commas(most_threads_of(kernel)) +
           " threads, and at most 64 along z.";
  if (kernel.static_shared_bytes > limits.sharedMemPerBlock)
    return "A kernel may declare at most 48 KiB of shared memory.";
  if (launch.shared_bytes > most_dynamic_shared_of(kernel))
    return "This kernel may ask for " +
           counted(static_cast<std::int64_t>(most_dynamic_shared_of(kernel)), "byte") +
           " of shared memory.";
  return "";
}

cudaError_t reject(const Configuration& launch, const Kernel& kernel,
                   const std::string& objection) {
  notify(&Observer::launch_rejected, launch);
  device().report_unseen_error = [=, call_site = device().call_site] {
    device().call_site = call_site;
    report_call("rejected-launches", [&](const Line& call) -> Fault {
      return {std::string("kernel ") + kernel.name + " never ran, and nothing asked why",
              {{call, "launches " + counted(volume(launch.grid), "block") + " of " +
                          counted(volume(launch.block), "thread")}},
              objection + " Call cudaGetLastError() after each launch."};
    });
  };
  const CUstream_st* stream = find_stream(launch.stream);
  return stream != nullptr && stream->capture ? spoil(*stream->capture, cudaErrorInvalidValue)
                                              : fail(cudaErrorInvalidValue);
}

// Here the host's name for a __device__ variable would work as an argument. On a GPU it does not.
void look_for_variables(const std::string& parameters) {
  for (std::size_t at = 0; at + sizeof(void*) <= parameters.size(); at += sizeof(void*)) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, &parameters[at], sizeof pointer);
    const Region* region = device().regions.around(pointer);
    if (region != nullptr && region->origin == Origin::variable &&
        region->usable.first == pointer && region->is_on_device() && !region->host_has_address)
      report_call("device-memory-on-the-host",
                  [&](const Line& call) { return address_of_variable(call, *region); });
  }
}

cudaError_t queue_kernel(const Launch& launch) {
  const Configuration& shape = launch.shape;
  if (const std::string objection = objection_to(shape, *launch.kernel); !objection.empty())
    return reject(shape, *launch.kernel, objection);
  if (shape.cooperative &&
      volume(shape.grid) >
          std::int64_t{cudaDeviceProp().multiProcessorCount} *
              blocks_per_multiprocessor(*launch.kernel, volume(shape.block), shape.shared_bytes)) {
    notify(&Observer::launch_rejected, shape);
    return fail(cudaErrorCooperativeLaunchTooLarge);
  }
  look_for_variables(launch.parameters);
  return submit(shape.stream, {{},
                               [launch] { run_grid(launch); },
                               {launch.kernel->name, launch.call_site, shape.stream, shape}});
}

cudaError_t call_kernel(void* kernel, const Request& request, void** arguments) {
  const auto caller = launcher().callers.find(kernel);
  if (caller == launcher().callers.end()) return fail(cudaErrorInvalidDeviceFunction);
  launcher().requests.push_back(request);
  caller->second(kernel, arguments);
  return launcher().last_result;
}

// A kernel says which it is only when it is called, so it is called, with zeros.
Kernel* kernel_at(void* address) {
  std::vector<std::max_align_t> zeros(sizeof(ThreadState::parameters) / sizeof(std::max_align_t));
  std::vector<void*> arguments(256, zeros.data());
  return call_kernel(address, {{}, nullptr, true}, arguments.data()) == cudaSuccess
             ? launcher().last_kernel
             : nullptr;
}

}  // namespace

void KernelAddress::introduce(void* kernel, Caller caller) { launcher().callers[kernel] = caller; }

void emulator::configure(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  enter(__builtin_return_address(0));
  launcher().requests.push_back({{grid, block, shared_bytes, stream}, __builtin_return_address(0)});
}

void emulator::launch_kernel(Kernel& kernel, const char* name, int most_threads, void (*thread)(),
                             const void* parameters, std::size_t bytes) {
  kernel.name = name;
  kernel.most_threads = most_threads;
  launcher().last_kernel = &kernel;
  if (launcher().requests.empty()) {
    enter(__builtin_return_address(0));
    report_call("rejected-launches", [&](const Line& call) -> Fault {
      return {std::string("kernel ") + name + " was called like a function",
              {{call, "has no grid"}},
              "Launch it with <<<blocks, threads>>>."};
    });
    fail(cudaErrorMissingConfiguration);
    return;
  }
  const Request request = launcher().requests.back();
  launcher().requests.pop_back();
  cudaError_t& result = launcher().last_result;
  result = request.only_asks ? cudaSuccess : enter(request.call_site);
  if (result == cudaSuccess && !request.only_asks)
    result = queue_kernel({&kernel, request.launch, request.call_site, thread,
                           std::string(static_cast<const char*>(parameters), bytes)});
}

cudaError_t cudaLaunchKernel(KernelAddress kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  MYTOY_ENTER();
  return call_kernel(kernel, {{grid, block, shared_bytes, stream}, device().call_site}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(KernelAddress kernel, dim3 grid, dim3 block,
                                        void** arguments, std::size_t shared_bytes,
                                        cudaStream_t stream) {
  MYTOY_ENTER();
  return call_kernel(kernel, {{grid, block, shared_bytes, stream, true}, device().call_site},
                     arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, KernelAddress address) {
  MYTOY_ENTER();
  const Kernel* kernel = kernel_at(address);
  if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
  *attributes = {kernel->static_shared_bytes,
                 0,
                 0,
                 most_threads_of(*kernel),
                 0,
                 75,
                 75,
                 static_cast<int>(most_dynamic_shared_of(*kernel))};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(KernelAddress address, cudaFuncAttribute attribute, int value) {
  MYTOY_ENTER();
  Kernel* kernel = kernel_at(address);
  if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value < 0 || value + kernel->static_shared_bytes > most_shared_bytes)
    return fail(cudaErrorInvalidValue);
  kernel->dynamic_shared_limit = value;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, KernelAddress address,
                                                          int block_size,
                                                          std::size_t shared_bytes) {
  MYTOY_ENTER();
  const Kernel* kernel = kernel_at(address);
  if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
  *blocks = blocks_per_multiprocessor(*kernel, block_size, shared_bytes);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* block_size, KernelAddress address,
                                               std::size_t shared_bytes, int limit) {
  MYTOY_ENTER();
  const Kernel* kernel = kernel_at(address);
  if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;
  *block_size = limit > 0 ? std::min(limit, most_threads_of(*kernel)) : most_threads_of(*kernel);
  *blocks = cudaDeviceProp().multiProcessorCount *
            blocks_per_multiprocessor(*kernel, *block_size, shared_bytes);
  return cudaSuccess;
}
