// Capturing streams into graphs, and launching those.
#include <algorithm>
#include <utility>

#include "device.hpp"

using namespace emulator;

struct CUgraphExec_st {
  Tasks tasks;
  TaskId last_launch = 0;  // which the next one follows, on whichever stream
};

namespace {

bool has_joined_all_work(const CUgraph_st& capture) {
  const std::vector<TaskId> joined =
      with_ancestors(capture.tasks, {capture.streams.front()->last_captured});
  return std::all_of(capture.tasks.begin(), capture.tasks.end(), [&](const auto& task) {
    return !task.second.work || std::binary_search(joined.begin(), joined.end(), task.first);
  });
}

}  // namespace

cudaError_t emulator::spoil(CUgraph_st& capture, cudaError_t error) {
  capture.spoilt = true;
  return fail(error);
}

cudaError_t emulator::forbid_during_capture() {
  cudaError_t error = cudaSuccess;
  for (CUgraph_st* capture : device().captures) {
    if (!capture->relaxed) error = spoil(*capture, cudaErrorStreamCaptureUnsupported);
  }
  return error;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy outlives the streams' own
void emulator::end_capture(std::shared_ptr<CUgraph_st> capture) {
  device().captures.erase(capture.get());
  for (CUstream_st* stream : capture->streams) {
    stream->capture.reset();
    stream->last_captured = 0;
  }
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  MYTOY_ENTER();
  CUstream_st* stream = find_stream(handle);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  if (stream == &device().default_stream) return fail(cudaErrorStreamCaptureUnsupported);
  if (stream->capture) return fail(cudaErrorIllegalState);
  stream->capture =
      std::make_shared<CUgraph_st>(CUgraph_st{{}, {stream}, mode == cudaStreamCaptureModeRelaxed});
  device().captures.insert(stream->capture.get());
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  const CUstream_st* stream = find_stream(handle);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  *status = !stream->capture          ? cudaStreamCaptureStatusNone
            : stream->capture->spoilt ? cudaStreamCaptureStatusInvalidated
                                      : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  MYTOY_ENTER();
  *graph = nullptr;
  const CUstream_st* stream = find_stream(handle);
  if (stream == nullptr || !stream->capture) return fail(cudaErrorIllegalState);
  const std::shared_ptr<CUgraph_st> capture = stream->capture;
  if (capture->streams.front() != stream) return spoil(*capture, cudaErrorStreamCaptureUnmatched);
  const bool joined = has_joined_all_work(*capture);
  end_capture(capture);
  if (capture->spoilt) return fail(cudaErrorStreamCaptureInvalidated);
  if (!joined) return fail(cudaErrorStreamCaptureUnjoined);
  *graph = new CUgraph_st{std::move(capture->tasks)};
  return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  *graph = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  MYTOY_ENTER();
  if (graph == nullptr) return fail(cudaErrorInvalidValue);
  *executable = new CUgraphExec_st{graph->tasks};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  MYTOY_ENTER();
  const CUstream_st* stream = find_stream(handle);
  if (executable == nullptr || stream == nullptr) return fail(cudaErrorInvalidValue);
  if (stream->capture) return spoil(*stream->capture, cudaErrorStreamCaptureUnsupported);
  if (const auto error = submit(handle, {{executable->last_launch}, {}})) return error;
  notify(&Observer::graph_launched);

  std::map<TaskId, TaskId> renamed{{0, stream->last}};
  Task end;
  for (const auto& [id, task] : executable->tasks) {
    Task copy = task;
    for (TaskId& earlier : copy.after) earlier = renamed.at(earlier);
    announce(copy.operation);
    end.after.push_back(renamed[id] = queue(std::move(copy)));
  }
  const cudaError_t error = submit(handle, std::move(end));
  executable->last_launch = stream->last;
  return error;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}
