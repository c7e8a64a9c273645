// Events: marks in a stream, which the host or another stream can wait for.
#include <chrono>
#include <optional>
#include <utility>

#include "device.hpp"

using namespace emulator;
using Instant = std::optional<std::chrono::steady_clock::time_point>;

struct CUevent_st {
  bool timed = true;
  TaskId task = 0;
  bool was_captured = false;
  std::weak_ptr<CUgraph_st> capture = {};  // expires when the capture ends
  std::shared_ptr<Instant> reached = {};
};

namespace {

cudaError_t require_real(cudaEvent_t event) {
  if (device().events.count(event) == 0) return fail(cudaErrorInvalidResourceHandle);
  if (const auto capture = event->capture.lock()) return spoil(*capture, cudaErrorCapturedEvent);
  return event->was_captured ? fail(cudaErrorInvalidValue) : cudaSuccess;
}

}  // namespace

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  MYTOY_ENTER();
  *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0};
  device().events.insert(*event);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  enter(__builtin_return_address(0));
  if (device().events.erase(event) == 0) return fail(cudaErrorInvalidResourceHandle);
  delete event;
  return device_status();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  MYTOY_ENTER();
  const CUstream_st* stream = find_stream(handle);
  if (stream == nullptr || device().events.count(event) == 0)
    return fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) {
    *event = {event->timed, stream->last_captured, true, stream->capture};
    return cudaSuccess;
  }
  const auto reached = std::make_shared<Instant>();
  if (const auto error =
          submit(handle, {{}, [reached] { *reached = std::chrono::steady_clock::now(); }}))
    return error;
  *event = {event->timed, stream->last, false, {}, reached};
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  MYTOY_ENTER();
  CUstream_st* stream = find_stream(handle);
  if (stream == nullptr || device().events.count(event) == 0)
    return fail(cudaErrorInvalidResourceHandle);
  if (const std::shared_ptr<CUgraph_st> capture = event->capture.lock()) {
    if (stream == &device().default_stream) return spoil(*capture, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != capture)
      return spoil(*capture, cudaErrorStreamCaptureMerge);
    if (!std::exchange(stream->capture, capture)) capture->streams.push_back(stream);
  } else if (event->was_captured) {
    return fail(cudaErrorInvalidValue);
  } else if (stream->capture && event->task != 0) {
    return spoil(*stream->capture, cudaErrorStreamCaptureIsolation);
  }
  return submit(handle, {{event->task}, {}});
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  notify(&Observer::host_waits);
  MYTOY_ENTER();
  if (const auto error = require_real(event)) return error;
  run_until({event->task});
  return device_status();
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  MYTOY_ENTER();
  if (const auto error = require_real(event)) return error;
  return ask_about({event->task});
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  MYTOY_ENTER();
  for (CUevent_st* event : {start, stop}) {
    if (device().events.count(event) == 0 || !event->timed || !event->reached)
      return fail(cudaErrorInvalidResourceHandle);
  }
  if (const auto error = ask_about({start->task, stop->task})) return error;
  static bool has_warned = false;
  if (!std::exchange(has_warned, true))
    print_note(
        "note: this runs on the CPU back end, so an event's time is no GPU time. Conclude nothing "
        "from it.\n");
  *ms = std::chrono::duration<float, std::milli>(**stop->reached - **start->reached).count();
  return cudaSuccess;
}
