// Streams: CUDA's rules for what must wait for what.
#include <utility>

#include "device.hpp"

using namespace emulator;

namespace {

// The default stream waits for the blocking streams too.
std::vector<TaskId> tasks_ahead(const CUstream_st& stream) {
  std::vector<TaskId> tasks{stream.last};
  if (&stream == &device().default_stream)
    tasks.insert(tasks.end(), device().ahead_of_default.begin(), device().ahead_of_default.end());
  return tasks;
}

cudaError_t forbid_captured_blocking_streams() {
  for (CUgraph_st* capture : device().captures) {
    for (const CUstream_st* stream : capture->streams) {
      if (stream->blocking) return spoil(*capture, cudaErrorStreamCaptureImplicit);
    }
  }
  return cudaSuccess;
}

cudaError_t require_uncaptured(const CUstream_st* stream) {
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  return stream->capture ? spoil(*stream->capture, cudaErrorStreamCaptureUnsupported)
                         : forbid_during_capture();
}

cudaError_t submit_callback(cudaStream_t stream, std::function<void()> callback) {
  const auto work = [callback = std::move(callback)] {
    if (!device().is_exiting) callback();
  };
  return submit(stream, {{}, work, {"callback", device().call_site, stream}});
}

}  // namespace

CUstream_st* emulator::find_stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return &device().default_stream;
  if (handle == cudaStreamPerThread) return &device().per_thread_stream;
  return device().streams.count(handle) > 0 ? handle : nullptr;
}

void emulator::announce(const Operation& operation) {
  if (operation.launch || operation.bytes_copied > 0) notify(&Observer::queued, operation);
}

cudaError_t emulator::submit(cudaStream_t handle, Task task) {
  CUstream_st* stream = find_stream(handle);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) {
    if (stream->capture->spoilt) return fail(cudaErrorStreamCaptureInvalidated);
    task.after.push_back(std::exchange(stream->last_captured, ++device().last_task));
    stream->capture->tasks[stream->last_captured] = std::move(task);
    return cudaSuccess;
  }
  const bool is_default = stream == &device().default_stream;
  if (const auto error = is_default ? forbid_captured_blocking_streams() : cudaSuccess)
    return error;

  const std::vector<TaskId> ahead = tasks_ahead(*stream);
  task.after.insert(task.after.begin(), ahead.begin(), ahead.end());
  if (stream->blocking && !is_default) task.after.push_back(device().default_stream.last);
  announce(task.operation);
  const TaskId before = std::exchange(stream->last, queue(std::move(task)));
  if (is_default) {
    device().ahead_of_default.clear();
  } else if (stream->blocking) {
    device().ahead_of_default.erase(before);
    device().ahead_of_default.insert(stream->last);
  }
  return cudaSuccess;
}

cudaError_t emulator::wait_for_stream(cudaStream_t handle) {
  const CUstream_st* stream = find_stream(handle);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  run_until(tasks_ahead(*stream));
  if (stream == &device().default_stream) device().ahead_of_default.clear();
  return device_status();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  MYTOY_ENTER();
  *stream = new CUstream_st{(flags & cudaStreamNonBlocking) == 0, priority};
  device().streams.insert(*stream);
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  if (find_stream(stream) == nullptr) return fail(cudaErrorInvalidResourceHandle);
  *flags = find_stream(stream)->blocking ? 0 : cudaStreamNonBlocking;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  if (find_stream(stream) == nullptr) return fail(cudaErrorInvalidResourceHandle);
  *priority = find_stream(stream)->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  enter(__builtin_return_address(0));
  if (device().streams.erase(stream) == 0) return fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) end_capture(stream->capture);
  delete stream;
  return device_status();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  notify(&Observer::host_waits);
  MYTOY_ENTER();
  if (const auto error = require_uncaptured(find_stream(stream))) return error;
  return wait_for_stream(stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  MYTOY_ENTER();
  if (const auto error = require_uncaptured(find_stream(stream))) return error;
  return ask_about(tasks_ahead(*find_stream(stream)));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  MYTOY_ENTER();
  return submit_callback(stream, [=] { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
  MYTOY_ENTER();
  return submit_callback(stream, [=] { function(stream, cudaSuccess, data); });
}
