// Streams: CUDA's rules for what must wait for what.
#include <algorithm>
#include <utility>

#include "device.hpp"

using namespace emulator;

namespace {

constexpr int greatest_priority = -5;

// The default stream waits for the blocking streams too.
std::vector<TaskId> tasks_ahead(Device& device, const CUstream_st& stream) {
  std::vector<TaskId> tasks{stream.last};
  if (&stream == &device.default_stream)
    tasks.insert(tasks.end(), device.ahead_of_default.begin(), device.ahead_of_default.end());
  return tasks;
}

cudaError_t forbid_captured_blocking_streams(Device& device) {
  for (CUgraph_st* capture : device.captures) {
    for (const CUstream_st* stream : capture->streams) {
      if (stream->blocking) return spoil(device, *capture, cudaErrorStreamCaptureImplicit);
    }
  }
  return cudaSuccess;
}

cudaError_t require_uncaptured(Device& device, const CUstream_st* stream) {
  if (stream == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  return stream->capture ? spoil(device, *stream->capture, cudaErrorStreamCaptureUnsupported)
                         : forbid_during_capture(device);
}

cudaError_t submit_callback(Device& device, cudaStream_t stream, std::function<void()> callback) {
  const auto work = [&device, callback = std::move(callback)] {
    if (!device.is_exiting) callback();
  };
  Task task{{}, work, {"callback", device.here(), identity_of(device, stream)}};
  task.is_callback = true;
  expect_callbacks(device);
  return submit(device, stream, std::move(task));
}

}  // namespace

CUstream_st* emulator::find_stream(Device& device, cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (handle == nullptr && device.has_stream_of_each_thread))
    return &this_thread(device).stream;
  if (handle == nullptr || handle == cudaStreamLegacy) return &device.default_stream;
  return device.streams.count(handle) > 0 ? handle : nullptr;
}

const void* emulator::identity_of(Device& device, cudaStream_t handle) {
  const CUstream_st* stream = find_stream(device, handle);
  return stream == &device.default_stream ? nullptr : stream;
}

void emulator::announce(Device& device, const Operation& operation) {
  if (operation.launch || operation.bytes_copied > 0)
    tell(device.tools, &Tool::requested, operation);
}

cudaError_t emulator::submit(Device& device, cudaStream_t handle, Task task) {
  CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) {
    if (stream->capture->spoilt) return device.fail(cudaErrorStreamCaptureInvalidated);
    task.after.push_back(std::exchange(stream->last_captured, ++device.last_task));
    stream->capture->tasks[stream->last_captured] = std::move(task);
    return cudaSuccess;
  }
  const bool is_default = stream == &device.default_stream;
  if (const auto error = is_default ? forbid_captured_blocking_streams(device) : cudaSuccess)
    return error;

  const std::vector<TaskId> ahead = tasks_ahead(device, *stream);
  task.after.insert(task.after.begin(), ahead.begin(), ahead.end());
  if (stream->blocking && !is_default) task.after.push_back(device.default_stream.last);
  task.operation.last_wait = stream->last_wait;
  announce(device, task.operation);
  const TaskId before = std::exchange(stream->last, queue(device, std::move(task)));
  if (is_default) {
    device.ahead_of_default.clear();
  } else if (stream->blocking) {
    device.ahead_of_default.erase(before);
    device.ahead_of_default.insert(stream->last);
  }
  return cudaSuccess;
}

cudaError_t emulator::wait_for_stream(Device& device, cudaStream_t handle) {
  const CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  run_until(device, tasks_ahead(device, *stream));
  if (stream == &device.default_stream) device.ahead_of_default.clear();
  return device.status();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  MYTOY_ENTER();
  if (flags > cudaStreamNonBlocking) return device.fail(cudaErrorInvalidValue);
  *stream =
      new CUstream_st{flags != cudaStreamNonBlocking, std::clamp(priority, greatest_priority, 0)};
  device.streams.insert(*stream);
  tell(device.tools, &Tool::streams_changed, device.streams.size());
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = greatest_priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  MYTOY_LOCK();
  if (find_stream(device, stream) == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  *flags = find_stream(device, stream)->blocking ? 0 : cudaStreamNonBlocking;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  MYTOY_LOCK();
  if (find_stream(device, stream) == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  *priority = find_stream(device, stream)->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  MYTOY_LOCK();
  if (device.streams.erase(stream) == 0) return device.fail(cudaErrorInvalidResourceHandle);
  tell(device.tools, &Tool::streams_changed, device.streams.size());
  if (stream->capture) end_capture(device, stream->capture);
  delete stream;
  return device.status();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  tell(Entry().device.tools, &Tool::host_waits);
  MYTOY_ENTER();
  if (const auto error = require_uncaptured(device, find_stream(device, stream))) return error;
  return wait_for_stream(device, stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  MYTOY_ENTER();
  if (const auto error = require_uncaptured(device, find_stream(device, stream))) return error;
  return ask_about(device, tasks_ahead(device, *find_stream(device, stream)));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  MYTOY_ENTER();
  return submit_callback(device, stream, [=] { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
  MYTOY_ENTER();
  return submit_callback(device, stream, [=] { function(stream, cudaSuccess, data); });
}
