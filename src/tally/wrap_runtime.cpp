// On a GPU, the linker's --wrap option (see COUNTED in mk/toolchain.mk) sends the program's calls
// of a function f to __wrap_f, and __real_f is NVIDIA's. So ordinary CUDA code can be counted.
#include <cuda_runtime.h>

#include "tally/tally.hpp"

namespace {

using toy::Index;
namespace tally = toy::tally;

Index volume(dim3 size) { return Index{size.x} * size.y * size.z; }

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(stream, &status);
  return status == cudaStreamCaptureStatusActive;
}

bool is_on_device(const void* pointer) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type == cudaMemoryTypeDevice;
}

cudaError_t launched(cudaError_t result, dim3 grid, dim3 block, cudaStream_t stream) {
  if (result != cudaSuccess) {
    tally::note_rejected({volume(grid), volume(block)});
  } else if (tally::is_counting()) {
    tally::note({stream, {volume(grid), volume(block)}}, is_capturing(stream));
  }
  return result;
}

cudaError_t copied(cudaError_t result, void* to, const void* from, size_t bytes,
                   cudaStream_t stream) {
  if (result == cudaSuccess && bytes > 0 && tally::is_counting() &&
      is_on_device(to) != is_on_device(from)) {
    tally::Work work{stream};
    (is_on_device(to) ? work.bytes_in : work.bytes_out) = static_cast<Index>(bytes);
    tally::note(work, is_capturing(stream));
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker sets the names
#define WRAP(name, parameters)                     \
  extern "C" cudaError_t __real_##name parameters; \
  extern "C" cudaError_t __wrap_##name parameters

WRAP(cudaLaunchKernel, (const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                        cudaStream_t stream)) {
  return launched(__real_cudaLaunchKernel(kernel, grid, block, arguments, shared, stream), grid,
                  block, stream);
}

#if CUDART_VERSION >= 13000  // where <<<>>> calls this in place of cudaLaunchKernel
WRAP(__cudaLaunchKernel, (cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                          size_t shared, cudaStream_t stream)) {
  return launched(__real___cudaLaunchKernel(kernel, grid, block, arguments, shared, stream), grid,
                  block, stream);
}
#endif

WRAP(cudaLaunchKernelExC,
     (const cudaLaunchConfig_t* launch, const void* kernel, void** arguments)) {
  return launched(__real_cudaLaunchKernelExC(launch, kernel, arguments), launch->gridDim,
                  launch->blockDim, launch->stream);
}

WRAP(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind)) {
  const cudaError_t result =
      copied(__real_cudaMemcpy(to, from, bytes, kind), to, from, bytes, nullptr);
  tally::note_wait();
  return result;
}

WRAP(cudaDeviceSynchronize, ()) {
  tally::note_wait();
  return __real_cudaDeviceSynchronize();
}

WRAP(cudaStreamSynchronize, (cudaStream_t stream)) {
  tally::note_wait();
  return __real_cudaStreamSynchronize(stream);
}

WRAP(cudaEventSynchronize, (cudaEvent_t event)) {
  tally::note_wait();
  return __real_cudaEventSynchronize(event);
}

WRAP(cudaMemcpyAsync,
     (void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)) {
  return copied(__real_cudaMemcpyAsync(to, from, bytes, kind, stream), to, from, bytes, stream);
}

WRAP(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t* graph)) {
  const cudaError_t result = __real_cudaStreamEndCapture(stream, graph);
  tally::note_capture_ended(result == cudaSuccess ? *graph : nullptr);
  return result;
}

WRAP(cudaGraphInstantiate,
     (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags)) {
  const cudaError_t result = __real_cudaGraphInstantiate(executable, graph, flags);
  if (result == cudaSuccess) tally::note_instantiated(*executable, graph);
  return result;
}

WRAP(cudaGraphInstantiateWithFlags,
     (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags)) {
  const cudaError_t result = __real_cudaGraphInstantiateWithFlags(executable, graph, flags);
  if (result == cudaSuccess) tally::note_instantiated(*executable, graph);
  return result;
}

WRAP(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream)) {
  tally::note_graph_launch(executable);
  return __real_cudaGraphLaunch(executable, stream);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
