// On a GPU, the linker's --wrap option (see COUNTED in mk/toolchain.mk) sends the program's calls
// of a function f to __wrap_f, and __real_f is NVIDIA's. So ordinary CUDA code can be counted.
#include "device/counter.hpp"

#ifndef MYTOY_EMULATOR
#include <utility>
#include <vector>

namespace {

using toy::counter;
using toy::Index;
using toy::StreamWork;

// What the graphs hold, as far as they were captured while counting.
struct CapturedWork {
  std::vector<StreamWork> unfinished;
  std::map<const void*, std::vector<StreamWork>> by_graph;
};

CapturedWork& captured() {
  static auto* const only = new CapturedWork;
  return *only;
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(stream, &status);
  return status == cudaStreamCaptureStatusActive;
}

void count_or_capture(const StreamWork& work) {
  if (is_capturing(work.stream)) {
    captured().unfinished.push_back(work);
  } else {
    counter().note(work);
  }
}

cudaError_t instantiated(cudaError_t result, const cudaGraphExec_t* executable, cudaGraph_t graph) {
  if (result == cudaSuccess && counter().is_counting())
    captured().by_graph[*executable] = captured().by_graph[graph];
  return result;
}

// Of a copy.
struct Side {
  const void* pointer;
  bool is_symbol = false;

  bool is_on_device() const {
    void* address = const_cast<void*>(pointer);
    if (is_symbol) cudaGetSymbolAddress(&address, pointer);
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, address);
    return attributes.type == cudaMemoryTypeDevice;
  }
};

cudaError_t launched(cudaError_t result, dim3 grid, dim3 block, cudaStream_t stream) {
  if (result != cudaSuccess) {
    counter().note_rejected({grid, block});
  } else if (counter().is_counting()) {
    count_or_capture({stream, {grid, block}});
  }
  return result;
}

cudaError_t copied(cudaError_t result, const Side& to, const Side& from, size_t bytes,
                   cudaStream_t stream) {
  if (result == cudaSuccess && bytes > 0 && counter().is_counting() &&
      to.is_on_device() != from.is_on_device()) {
    StreamWork work{stream};
    (to.is_on_device() ? work.bytes_in : work.bytes_out) = static_cast<Index>(bytes);
    count_or_capture(work);
  }
  return result;
}

// A copy that is not called Async.
cudaError_t copied_at_once(cudaError_t result, const Side& to, const Side& from, size_t bytes) {
  copied(result, to, from, bytes, nullptr);
  if (result == cudaSuccess) counter().note_wait();
  return result;
}

size_t bytes_in(cudaExtent extent) { return extent.width * extent.height * extent.depth; }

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

WRAP(cudaLaunchCooperativeKernel, (const void* kernel, dim3 grid, dim3 block, void** arguments,
                                   size_t shared, cudaStream_t stream)) {
  return launched(
      __real_cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared, stream), grid,
      block, stream);
}

WRAP(cudaDeviceSynchronize, ()) {
  counter().note_wait();
  return __real_cudaDeviceSynchronize();
}

WRAP(cudaStreamSynchronize, (cudaStream_t stream)) {
  counter().note_wait();
  return __real_cudaStreamSynchronize(stream);
}

WRAP(cudaEventSynchronize, (cudaEvent_t event)) {
  counter().note_wait();
  return __real_cudaEventSynchronize(event);
}

// Each copy has a form with Async in its name, and a stream after its other parameters.
#define UNPACK(...) __VA_ARGS__
#define WRAP_COPY(name, parameters, arguments, ...)                                       \
  WRAP(name, parameters) { return copied_at_once(__real_##name arguments, __VA_ARGS__); } \
  WRAP(name##Async, (UNPACK parameters, cudaStream_t stream)) {                           \
    return copied(__real_##name##Async(UNPACK arguments, stream), __VA_ARGS__, stream);   \
  }

WRAP_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
          (to, from, bytes, kind), {to}, {from}, bytes)
WRAP_COPY(cudaMemcpy2D,
          (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
           size_t height, cudaMemcpyKind kind),
          (to, to_pitch, from, from_pitch, width, height, kind), {to}, {from}, (width * height))
WRAP_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* box), (box), {box->dstPtr.ptr}, {box->srcPtr.ptr},
          bytes_in(box->extent))
WRAP_COPY(cudaMemcpyToSymbol,
          (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
          (symbol, from, bytes, offset, kind), {symbol, true}, {from}, bytes)
WRAP_COPY(cudaMemcpyFromSymbol,
          (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
          (to, symbol, bytes, offset, kind), {to}, {symbol, true}, bytes)

WRAP(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t* graph)) {
  const cudaError_t result = __real_cudaStreamEndCapture(stream, graph);
  if (counter().is_counting()) {
    captured().by_graph[result == cudaSuccess ? *graph : nullptr] =
        std::exchange(captured().unfinished, {});
  }
  return result;
}

WRAP(cudaGraphInstantiate,
     (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags)) {
  return instantiated(__real_cudaGraphInstantiate(executable, graph, flags), executable, graph);
}

WRAP(cudaGraphInstantiateWithFlags,
     (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags)) {
  return instantiated(__real_cudaGraphInstantiateWithFlags(executable, graph, flags), executable,
                      graph);
}

WRAP(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream)) {
  if (counter().is_counting()) {
    counter().note_graph_launch();
    for (const StreamWork& work : captured().by_graph[executable]) counter().note(work);
  }
  return __real_cudaGraphLaunch(executable, stream);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
#endif
