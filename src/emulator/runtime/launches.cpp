// Launching kernels, and asking about them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "device.hpp"

using namespace emulator;

namespace {

// A kernel, with the limits that hold for its launches.
struct KernelFacts {
  const Kernel* kernel = nullptr;
  int most_threads = 0;
  int most_warps_by_registers = 0;  // on an SM
  std::size_t most_dynamic_shared = 0;
};

// `limit` is that of dynamic shared memory, or 0 for the usual one.
KernelFacts facts_of(const Kernel& kernel, std::size_t limit) {
  const int bound = kernel.code->function->most_threads;
  const std::size_t usual = h100().sharedMemPerBlock;
  return {&kernel, bound > 0 ? std::min(bound, 1024) : 1024,
          most_warps_with(kernel.usage.registers),
          limit > 0 ? limit : usual - std::min(usual, kernel.static_shared_bytes)};
}

// There is no kernel in the result if the address is not that of a kernel.
KernelFacts facts_about(Device& device, const void* address) {
  const auto found = device.kernels.find(address);
  const Kernel* kernel = found == device.kernels.end()
                             ? nullptr
                             : found->second.module->kernel_named(found->second.name);
  return kernel == nullptr ? KernelFacts() : facts_of(*kernel, found->second.dynamic_shared_limit);
}

Dim3 axes_of(dim3 size) { return {size.x, size.y, size.z}; }

bool fits(Dim3 size, const int (&most)[3]) {
  return std::equal(size.begin(), size.end(), most,
                    [](s64 extent, int limit) { return extent >= 1 && extent <= limit; });
}

int blocks_per_multiprocessor(const KernelFacts& facts, s64 threads, std::size_t shared_bytes) {
  if (threads < 1 || threads > facts.most_threads || shared_bytes > facts.most_dynamic_shared)
    return 0;
  const Configuration shape{{}, {static_cast<u32>(threads), 1, 1}, shared_bytes};
  return residency_of(facts.kernel->needs_of(shape), default_architecture).blocks;
}

// Empty if the launch is possible.
std::string objection_to(const Configuration& shape, const KernelFacts& facts) {
  const cudaDeviceProp card = h100();
  if (!fits(shape.grid, card.maxGridSize))
    return "A grid needs at least 1 block along each axis, and at most 65,535 along y and z.";
  if (!fits(shape.block, card.maxThreadsDim) || volume(shape.block) > facts.most_threads)
    return "A block of this kernel needs 1 to " + with_commas(facts.most_threads) +
           " threads, and at most 64 along z.";
  if (shape.shared_bytes > facts.most_dynamic_shared)
    return "This kernel may ask for " +
           counted(static_cast<s64>(facts.most_dynamic_shared), "byte") + " of shared memory.";
  return "";
}

std::string objection_of_registers(const KernelFacts& facts, s64 threads) {
  const int registers = facts.kernel->usage.registers;
  return "Each thread needs " + counted(registers, "register") + ", so the block needs " +
         with_commas(registers * threads) + ". An SM has 65,536, which is room for " +
         counted(s64{facts.most_warps_by_registers} * warp_size, "thread") +
         ". Use smaller blocks, or give the kernel __launch_bounds__(" + std::to_string(threads) +
         ").";
}

cudaError_t reject(Device& device, const Operation& launch, cudaStream_t handle,
                   const std::string& objection, cudaError_t error) {
  tell(device.tools, &Tool::launch_rejected, launch);
  const auto report = [&device, launch, objection] {
    device.faults.note({"rejected-launches", launch.place}, [&]() -> Fault {
      const Configuration shape = launch.launch.value_or(Configuration());
      return {"kernel " + launch.name + " never ran, and nothing asked why",
              {{line_of(launch.place), "launches " + counted(volume(shape.grid), "block") + " of " +
                                           counted(volume(shape.block), "thread")}},
              objection + " Call cudaGetLastError() after each launch."};
    });
    return true;
  };
  std::vector<UnseenError>& unseen = device.unseen_errors;
  if (unseen.empty() || unseen.back().place != launch.place)
    unseen.push_back({&this_thread(device), launch.place, error, report});
  const CUstream_st* stream = find_stream(device, handle);
  return stream != nullptr && stream->capture ? spoil(device, *stream->capture, error)
                                              : this_thread(device).last_error = error;
}

cudaError_t launch_kernel(const void* address, const Configuration& shape, void** arguments,
                          cudaStream_t stream) {
  const CodePlace* requested_at =
      std::exchange(this_thread(Entry().device).place_of_request, nullptr);
  MYTOY_ENTER();
  const KernelFacts facts = facts_about(device, address);
  if (facts.kernel == nullptr) return device.fail(cudaErrorInvalidDeviceFunction);
  const Operation operation{facts.kernel->name.name,
                            requested_at != nullptr ? requested_at : device.here(),
                            identity_of(device, stream), shape};
  if (const std::string objection = objection_to(shape, facts); !objection.empty())
    return reject(device, operation, stream, objection, cudaErrorInvalidValue);
  if (volume(shape.block) > s64{facts.most_warps_by_registers} * warp_size)
    return reject(device, operation, stream, objection_of_registers(facts, volume(shape.block)),
                  cudaErrorLaunchOutOfResources);

  const auto call = std::make_shared<KernelCall>(
      KernelCall{address, launch_of(device, *facts.kernel, shape, operation.place)});
  Launch& launch = call->launch;
  if (shape.is_cooperative && volume(shape.grid) > launch.resident_blocks) {
    tell(device.tools, &Tool::launch_rejected, operation);
    return device.fail(cudaErrorCooperativeLaunchTooLarge,
                       "All blocks of a cooperative launch must fit on the GPU at once.");
  }
  for (const LocalPart& part : facts.kernel->code->parameters) {
    if (arguments == nullptr) return device.fail(cudaErrorInvalidValue);
    call->arguments.push_back(
        std::memcpy(&launch.parameters[part.offset], *arguments++, part.bytes));
  }
  Task task{{}, [&device, launch] { run_with_children(device, launch); }, operation};
  task.kernel = call;
  return submit(device, stream, std::move(task));
}

}  // namespace

std::string emulator::objection_to_launch(const Kernel& kernel, const Configuration& shape) {
  return objection_to(shape, facts_of(kernel, 0));
}

Launch emulator::launch_of(Device& device, const Kernel& kernel, const Configuration& shape,
                           const CodePlace* place) {
  Launch launch{&kernel, shape, std::string(kernel.parameter_bytes, '\0'), place,
                h100().multiProcessorCount};
  launch.resident_blocks =
      s64{launch.multiprocessors} *
      std::max(residency_of(kernel.needs_of(shape), default_architecture).blocks, 1);
  // The driver enlarges the stack for good, where the assembler can tell that a kernel needs more.
  std::size_t& stack_bytes = device.limits[cudaLimitStackSize];
  launch.stack_bytes = stack_bytes = std::max(stack_bytes, kernel.usage.stack_bytes);
  launch.textures = &device.textures;
  return launch;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {axes_of(grid), axes_of(block), shared_bytes}, arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {axes_of(grid), axes_of(block), shared_bytes, true}, arguments,
                       stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  Configuration shape{axes_of(config->gridDim), axes_of(config->blockDim),
                      config->dynamicSmemBytes};
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const cudaLaunchAttribute& attribute = config->attrs[i];
    shape.is_cooperative |=
        attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
  }
  return launch_kernel(kernel, shape, arguments, config->stream);
}

// nvcc turns <<<>>> into these calls. CUDA 12 ends them with cudaLaunchKernel.
// NOLINTBEGIN(bugprone-reserved-identifier): nvcc sets the names
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  MYTOY_LOCK();
  this_thread(device).requests.push_back(
      {{axes_of(grid), axes_of(block), shared_bytes}, stream, device.here()});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       void* stream) {
  MYTOY_LOCK();
  HostThread& thread = this_thread(device);
  if (thread.requests.empty()) {
    device.report("rejected-launches", device.here(), [](Line kernel) -> Fault {
      return {"a kernel was called like a function",
              {{kernel, "has no grid"}},
              "Launch it with <<<blocks, threads>>>."};
    });
    return device.fail(cudaErrorMissingConfiguration);
  }
  const LaunchRequest request = thread.requests.back();
  thread.requests.pop_back();
  *grid = {request.shape.grid[0], request.shape.grid[1], request.shape.grid[2]};
  *block = {request.shape.block[0], request.shape.block[1], request.shape.block[2]};
  *shared_bytes = request.shape.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = request.stream;
  thread.place_of_request = request.place;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* address) {
  MYTOY_ENTER();
  const KernelFacts facts = facts_about(device, address);
  if (facts.kernel == nullptr) return device.fail(cudaErrorInvalidDeviceFunction);
  *attributes = {};
  attributes->sharedSizeBytes = facts.kernel->static_shared_bytes;
  attributes->maxThreadsPerBlock =
      std::min(facts.most_threads, facts.most_warps_by_registers * warp_size);
  attributes->numRegs = facts.kernel->usage.registers;
  attributes->localSizeBytes = facts.kernel->frame_bytes_of(*facts.kernel->code);
  attributes->ptxVersion = attributes->binaryVersion = 90;
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(facts.most_dynamic_shared);
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* address, cudaFuncAttribute attribute, int value) {
  MYTOY_ENTER();
  const Kernel* kernel = facts_about(device, address).kernel;
  if (kernel == nullptr) return device.fail(cudaErrorInvalidDeviceFunction);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value < 0 || value + kernel->static_shared_bytes > h100().sharedMemPerBlockOptin)
    return device.fail(cudaErrorInvalidValue);
  device.kernels[address].dynamic_shared_limit = value;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* address,
                                                                   int block_size,
                                                                   std::size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  MYTOY_ENTER();
  const KernelFacts facts = facts_about(device, address);
  if (facts.kernel == nullptr) return device.fail(cudaErrorInvalidDeviceFunction);
  *blocks = blocks_per_multiprocessor(facts, block_size, shared_bytes);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* address,
                                                          int block_size,
                                                          std::size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, address, block_size,
                                                                shared_bytes, 0);
}
