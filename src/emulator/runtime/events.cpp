// Events: marks in a stream, which the host or another stream can wait for.
#include <utility>

#include "device.hpp"
#include "emulator/tools/timing/timer.hpp"

using namespace emulator;

struct CUevent_st {
  bool timed = true;
  TaskId task = 0;
  bool was_captured = false;
  std::weak_ptr<CUgraph_st> capture = {};   // expires when the capture ends
  std::shared_ptr<double> reached_us = {};  // an estimate
  // At the call that recorded it. The host's clock stands still while tasks run.
  const CUstream_st* stream = nullptr;
  s64 work_queued = 0;
  std::chrono::steady_clock::time_point host_time = {};
};

namespace {

cudaError_t require_real(Device& device, cudaEvent_t event) {
  if (device.events.count(event) == 0) return device.fail(cudaErrorInvalidResourceHandle);
  if (const auto capture = event->capture.lock())
    return spoil(device, *capture, cudaErrorCapturedEvent);
  return event->was_captured ? device.fail(cudaErrorInvalidValue) : cudaSuccess;
}

// Programs also put events around their host code, to compare a kernel with it.
float host_ms(Device& device, const CUevent_st& start, const CUevent_st& stop) {
  print_note_once(device,
                  "where two events have no kernel or copy between them, their time is measured on "
                  "this machine's CPU. The checks make host code slower than usual.");
  return std::chrono::duration<float, std::milli>(stop.host_time - start.host_time).count();
}

float estimated_ms(Device& device, const CUevent_st& start, const CUevent_st& stop) {
  print_note_once(device,
                  "this runs on the CPU back end, so cudaEventElapsedTime gives an estimate for " +
                      shown_name(estimated_card()) +
                      ". It is a model's figure, not a measurement, and it leaves out the host's "
                      "own code.");
  if (has_estimated_managed_memory())
    print_note_once(device,
                    "the estimate leaves out the page faults of managed memory. They can make a "
                    "kernel's first use of an array many times slower.");
  return static_cast<float>((*stop.reached_us - *start.reached_us) / 1e3);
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
  MYTOY_LOCK();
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
  if (event->timed) estimate_for_events();
  const auto reached = std::make_shared<double>();
  if (const auto error =
          submit(device, handle, {{}, [reached] { *reached = estimated_time_of_task(); }}))
    return error;
  *event = {event->timed,
            stream->last,
            false,
            {},
            reached,
            stream,
            device.work_queued,
            std::chrono::steady_clock::now() - device.time_in_tasks};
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
  tell(Entry().device.tools, &Tool::host_waits);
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
        : !event->timed     ? "An event that was made with cudaEventDisableTiming has no time."
        : event->reached_us ? nullptr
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
  const bool times_host = start->stream == stop->stream && start->work_queued == stop->work_queued;
  *ms = times_host ? host_ms(device, *start, *stop) : estimated_ms(device, *start, *stop);
  return cudaSuccess;
}
