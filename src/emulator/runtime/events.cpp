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

cudaError_t require_real(Device& device, cudaEvent_t event) {
  if (device.events.count(event) == 0) return device.fail(cudaErrorInvalidResourceHandle);
  if (const auto capture = event->capture.lock())
    return spoil(device, *capture, cudaErrorCapturedEvent);
  return event->was_captured ? device.fail(cudaErrorInvalidValue) : cudaSuccess;
}

}  // namespace

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  MYTOY_ENTER();
  if (flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
    return device.fail(cudaErrorInvalidValue);
  *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0};
  device.events.insert(*event);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  Device& device = enter();
  if (device.events.erase(event) == 0) return device.fail(cudaErrorInvalidResourceHandle);
  delete event;
  return device.status();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  MYTOY_ENTER();
  const CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr || device.events.count(event) == 0)
    return device.fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) {
    *event = {event->timed, stream->last_captured, true, stream->capture};
    return cudaSuccess;
  }
  const auto reached = std::make_shared<Instant>();
  if (const auto error =
          submit(device, handle, {{}, [reached] { *reached = std::chrono::steady_clock::now(); }}))
    return error;
  *event = {event->timed, stream->last, false, {}, reached};
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  MYTOY_ENTER();
  CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr || device.events.count(event) == 0)
    return device.fail(cudaErrorInvalidResourceHandle);
  if (const std::shared_ptr<CUgraph_st> capture = event->capture.lock()) {
    if (stream == &device.default_stream)
      return spoil(device, *capture, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != capture)
      return spoil(device, *capture, cudaErrorStreamCaptureMerge);
    if (!std::exchange(stream->capture, capture)) capture->streams.push_back(stream);
  } else if (event->was_captured) {
    return device.fail(cudaErrorInvalidValue);
  } else if (stream->capture && event->task != 0) {
    return spoil(device, *stream->capture, cudaErrorStreamCaptureIsolation);
  }
  // A wait that does nothing is the one to name, unless its stream has been given work since.
  const auto last = device.pending.find(stream->last);
  const bool follows_vain_wait = stream->last_wait.place != nullptr &&
                                 !stream->last_wait.was_recorded && last != device.pending.end() &&
                                 !last->second.work;
  if (!stream->capture && !follows_vain_wait) stream->last_wait = {device.here(), event->task != 0};
  return submit(device, handle, {{event->task}, {}});
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  tell(the_device().tools, &Tool::host_waits);
  MYTOY_ENTER();
  if (const auto error = require_real(device, event)) return error;
  if (event->task == 0) tell(device.tools, &Tool::host_waits_in_vain, device.here());
  run_until(device, {event->task});
  return device.status();
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  MYTOY_ENTER();
  if (const auto error = require_real(device, event)) return error;
  return ask_about(device, {event->task});
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  MYTOY_ENTER();
  for (CUevent_st* event : {start, stop}) {
    const char* objection =
        device.events.count(event) == 0
            ? "One of the events was not made by cudaEventCreate, or is destroyed."
        : !event->timed  ? "An event that was made with cudaEventDisableTiming has no time."
        : event->reached ? nullptr
        : event == start
            ? "The first event was never recorded. Call cudaEventRecord for it before the work."
            : "The second event was never recorded. Call cudaEventRecord for it after the work.";
    if (objection != nullptr) return device.fail(cudaErrorInvalidResourceHandle, objection);
  }
  const cudaError_t error = ask_about(device, {start->task, stop->task});
  if (error == cudaErrorNotReady)
    device.note_error(error,
                      "The work is not done, so there is no time yet. Call cudaEventSynchronize "
                      "for the second event first.");
  if (error != cudaSuccess) return error;
  print_note_once(device,
                  "this runs on the CPU back end, so an event's time is no GPU time. Conclude "
                  "nothing from it.");
  *ms = std::chrono::duration<float, std::milli>(**stop->reached - **start->reached).count();
  return cudaSuccess;
}
