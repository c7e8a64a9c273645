// Capturing streams into graphs, and launching those.
#include <algorithm>
#include <utility>

#include "device.hpp"

using namespace emulator;

namespace {

bool has_joined_all_work(const CUgraph_st& capture) {
  const std::vector<TaskId> joined =
      with_ancestors(capture.tasks, {capture.streams.front()->last_captured});
  return std::all_of(capture.tasks.begin(), capture.tasks.end(), [&](const auto& task) {
    return !task.second.work || std::binary_search(joined.begin(), joined.end(), task.first);
  });
}

}  // namespace

Task emulator::copy_tasks(const Tasks& tasks, TaskId start,
                          const std::function<TaskId(Task)>& add) {
  std::map<TaskId, TaskId> renamed{{0, start}};
  Task end;
  // A task follows older ones, unless an edge was added later. Then it waits for another pass.
  for (std::size_t done = 0; done < renamed.size() && renamed.size() <= tasks.size();) {
    done = renamed.size();
    for (const auto& [id, task] : tasks) {
      const auto is_copied = [&](TaskId other) { return renamed.count(other) > 0; };
      if (is_copied(id) || !std::all_of(task.after.begin(), task.after.end(), is_copied)) continue;
      Task copy = task;
      for (TaskId& earlier : copy.after) earlier = renamed[earlier];
      if (copy.after.empty()) copy.after.push_back(start);
      end.after.push_back(renamed[id] = add(std::move(copy)));
    }
  }
  return end;
}

cudaError_t emulator::spoil(Device& device, CUgraph_st& capture, cudaError_t error) {
  capture.spoilt = true;
  return device.fail(error);
}

cudaError_t emulator::forbid_during_capture(Device& device) {
  cudaError_t error = cudaSuccess;
  for (CUgraph_st* capture : device.captures) {
    const HostThread* only = capture->only_restricts;
    if (!capture->relaxed && (only == nullptr || only == &this_thread(device)))
      error = spoil(device, *capture, cudaErrorStreamCaptureUnsupported);
  }
  return error;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy outlives the streams' own
void emulator::end_capture(Device& device, std::shared_ptr<CUgraph_st> capture) {
  device.captures.erase(capture.get());
  for (CUstream_st* stream : capture->streams) {
    stream->capture.reset();
    stream->last_captured = 0;
  }
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  MYTOY_ENTER();
  CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  if (stream == &device.default_stream) return device.fail(cudaErrorStreamCaptureUnsupported);
  if (stream->capture) return device.fail(cudaErrorIllegalState);
  stream->capture =
      std::make_shared<CUgraph_st>(CUgraph_st{{}, {stream}, mode == cudaStreamCaptureModeRelaxed});
  if (mode == cudaStreamCaptureModeThreadLocal)
    stream->capture->only_restricts = &this_thread(device);
  device.captures.insert(stream->capture.get());
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  MYTOY_LOCK();
  const CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  *status = !stream->capture          ? cudaStreamCaptureStatusNone
            : stream->capture->spoilt ? cudaStreamCaptureStatusInvalidated
                                      : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  MYTOY_ENTER();
  *graph = nullptr;
  const CUstream_st* stream = find_stream(device, handle);
  if (stream == nullptr || !stream->capture) return device.fail(cudaErrorIllegalState);
  const std::shared_ptr<CUgraph_st> capture = stream->capture;
  if (capture->streams.front() != stream)
    return spoil(device, *capture, cudaErrorStreamCaptureUnmatched);
  const bool joined = has_joined_all_work(*capture);
  end_capture(device, capture);
  if (capture->spoilt) return device.fail(cudaErrorStreamCaptureInvalidated);
  if (!joined) return device.fail(cudaErrorStreamCaptureUnjoined);
  device.graphs.push_back(*graph = new CUgraph_st{std::move(capture->tasks)});
  return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  Entry().device.graphs.push_back(*graph = new CUgraph_st);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  MYTOY_ENTER();
  const auto has_cycle = [&] {
    return copy_tasks(graph->tasks, 0, [](const Task&) { return TaskId{0}; }).after.size() <
           graph->tasks.size();
  };
  if (graph == nullptr || has_cycle()) return device.fail(cudaErrorInvalidValue);
  *executable = new CUgraphExec_st{graph->tasks};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  MYTOY_ENTER();
  const CUstream_st* stream = find_stream(device, handle);
  if (executable == nullptr || stream == nullptr) return device.fail(cudaErrorInvalidValue);
  if (stream->capture) return spoil(device, *stream->capture, cudaErrorStreamCaptureUnsupported);
  if (const auto error = submit(device, handle, {{executable->last_launch}, {}})) return error;
  tell(device.tools, &Tool::graph_launched);

  const cudaError_t error =
      submit(device, handle, copy_tasks(executable->tasks, stream->last, [&](Task task) {
               task.operation.is_in_graph = true;
               if (task.is_counted) announce(device, task.operation);
               return queue(device, std::move(task));
             }));
  executable->last_launch = stream->last;
  return error;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  Entry().device.graphs.remove(graph);
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}
