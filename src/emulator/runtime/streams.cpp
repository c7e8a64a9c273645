// Streams, events and graphs: CUDA's rules for what must wait for what.
#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "device.hpp"

using namespace emulator;
using Instant = std::optional<std::chrono::steady_clock::time_point>;

struct CUgraph_st {
  Tasks tasks;
  cudaStream_t origin = nullptr;  // while it is being captured
  bool spoilt = false;
};

struct CUgraphExec_st {
  Tasks tasks;
};

struct CUevent_st {
  bool timed = true;
  std::vector<TaskId> tail;
  std::weak_ptr<CUgraph_st> capture;
  std::shared_ptr<Instant> reached;
};

namespace {

CUstream_st* find(cudaStream_t stream) {
  if (stream == nullptr) return &device().default_stream;
  return device().streams.count(stream) > 0 ? stream : nullptr;
}

void append(std::vector<TaskId>& list, const std::vector<TaskId>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// The default stream and the blocking streams wait for each other.
std::vector<TaskId> predecessors(const CUstream_st& stream) {
  std::vector<TaskId> after = stream.tail;
  if (&stream == &device().default_stream) {
    for (const CUstream_st* other : device().blocking_streams) append(after, other->tail);
  } else if (stream.blocking) {
    append(after, device().default_stream.tail);
  }
  return after;
}

cudaError_t spoil(CUgraph_st& capture, cudaError_t error) {
  capture.spoilt = true;
  return fail(error);
}

// Fails if one of `among` is being captured.
cudaError_t forbid_capture(const std::set<cudaStream_t>& among, cudaError_t error) {
  for (const CUstream_st* stream : among) {
    if (stream->capture) return spoil(*stream->capture, error);
  }
  return cudaSuccess;
}

}  // namespace

bool emulator::is_capturing(cudaStream_t stream) {
  return find(stream) != nullptr && find(stream)->capture;
}

cudaError_t emulator::submit(cudaStream_t handle, std::function<void()> work,
                             const std::optional<Operation>& operation) {
  CUstream_st* stream = find(handle);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  if (handle == nullptr) {
    if (const auto error =
            forbid_capture(device().blocking_streams, cudaErrorStreamCaptureImplicit))
      return error;
  }
  const TaskId id = ++device().last_task;
  if (stream->capture) {
    stream->capture->tasks[id] = {std::exchange(stream->captured_tail, {id}), std::move(work),
                                  operation};
  } else {
    if (operation) notify(&Observer::queued, *operation);
    queue(id, {predecessors(*stream), std::move(work)});
    stream->tail = {id};
  }
  return device().sticky_error;
}

cudaError_t cudaDeviceSynchronize() {
  if (const auto error = forbid_capture(device().streams, cudaErrorStreamCaptureUnsupported))
    return error;
  notify(&Observer::host_waits);
  run_everything();
  return device().sticky_error;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = new CUstream_st;
  (*stream)->blocking = (flags & cudaStreamNonBlocking) == 0;
  device().streams.insert(*stream);
  if ((*stream)->blocking) device().blocking_streams.insert(*stream);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (device().streams.erase(stream) == 0) return fail(cudaErrorInvalidResourceHandle);
  if (device().blocking_streams.erase(stream) > 0)
    append(device().default_stream.tail, stream->tail);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  const CUstream_st* stream = find(handle);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) return spoil(*stream->capture, cudaErrorStreamCaptureUnsupported);
  notify(&Observer::host_waits);
  run_until(handle == nullptr ? predecessors(*stream) : stream->tail);
  return device().sticky_error;
}

// A loop that polls would never end if asking did not also run the work.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  CUstream_st* stream = find(handle);
  if (stream == nullptr || device().events.count(event) == 0)
    return fail(cudaErrorInvalidResourceHandle);
  const std::shared_ptr<CUgraph_st> capture = event->capture.lock();
  if (capture) {
    if (handle == nullptr) return spoil(*capture, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != capture)
      return spoil(*capture, cudaErrorStreamCaptureMerge);
    stream->capture = capture;
    append(stream->captured_tail, event->tail);
  } else if (stream->capture && !event->tail.empty()) {
    return spoil(*stream->capture, cudaErrorStreamCaptureIsolation);
  } else {
    append(stream->tail, event->tail);
  }
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st;
  (*event)->timed = (flags & cudaEventDisableTiming) == 0;
  device().events.insert(*event);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (device().events.erase(event) == 0) return fail(cudaErrorInvalidResourceHandle);
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  const CUstream_st* stream = find(handle);
  if (stream == nullptr || device().events.count(event) == 0)
    return fail(cudaErrorInvalidResourceHandle);
  event->capture = stream->capture;
  if (stream->capture) {
    event->tail = stream->captured_tail;
    return cudaSuccess;
  }
  const auto reached = event->reached = std::make_shared<Instant>();
  const cudaError_t result =
      submit(handle, [reached] { *reached = std::chrono::steady_clock::now(); });
  event->tail = stream->tail;
  return result;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (device().events.count(event) == 0) return fail(cudaErrorInvalidResourceHandle);
  notify(&Observer::host_waits);
  run_until(event->tail);
  return device().sticky_error;
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  for (CUevent_st* event : {start, stop}) {
    if (device().events.count(event) == 0 || !event->timed || !event->reached)
      return fail(cudaErrorInvalidResourceHandle);
  }
  if (!*start->reached || !*stop->reached) return cudaErrorNotReady;
  *ms = std::chrono::duration<float, std::milli>(**stop->reached - **start->reached).count();
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (stream == nullptr) return fail(cudaErrorStreamCaptureUnsupported);
  if (find(stream) == nullptr) return fail(cudaErrorInvalidResourceHandle);
  if (stream->capture) return fail(cudaErrorIllegalState);
  stream->capture = std::make_shared<CUgraph_st>(CUgraph_st{{}, stream});
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  if (!is_capturing(stream)) return fail(cudaErrorIllegalState);
  const std::shared_ptr<CUgraph_st> capture = stream->capture;
  if (capture->origin != stream) return spoil(*capture, cudaErrorStreamCaptureUnmatched);
  const bool joined =
      with_ancestors(capture->tasks, stream->captured_tail).size() == capture->tasks.size();
  for (CUstream_st* member : device().streams) {
    if (member->capture != capture) continue;
    member->capture.reset();
    member->captured_tail.clear();
  }
  if (joined && !capture->spoilt) *graph = new CUgraph_st{std::move(capture->tasks)};
  if (capture->spoilt) return fail(cudaErrorStreamCaptureInvalidated);
  return joined ? cudaSuccess : fail(cudaErrorStreamCaptureUnjoined);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  if (graph == nullptr) return fail(cudaErrorInvalidValue);
  *executable = new CUgraphExec_st{graph->tasks};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  if (executable == nullptr) return fail(cudaErrorInvalidValue);
  if (is_capturing(handle)) return spoil(*handle->capture, cudaErrorStreamCaptureUnsupported);
  if (const auto error = submit(handle, {})) return error;
  notify(&Observer::graph_launched);
  std::vector<TaskId>& tail = find(handle)->tail;
  const TaskId start = tail.front();
  std::map<TaskId, TaskId> renamed;
  for (const auto& [id, task] : executable->tasks) {
    if (task.operation) notify(&Observer::queued, *task.operation);
    Task copy{{start}, task.work};
    for (const TaskId earlier : task.after) copy.after.push_back(renamed.at(earlier));
    tail.push_back(renamed[id] = ++device().last_task);
    queue(tail.back(), std::move(copy));
  }
  return device().sticky_error;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}
