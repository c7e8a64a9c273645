// Graphs that are built node by node. A node is what a stream of its own would have captured.
#include "graph_nodes.hpp"

#include <utility>

#include "copies.hpp"

using namespace emulator;

// Each new node follows the `count` nodes in `after`.
#define MYTOY_NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, std::size_t count

namespace {

cudaError_t add_node(MYTOY_NEW_NODE, const std::function<cudaError_t(cudaStream_t)>& record) {
  MYTOY_ENTER();
  if (graph == nullptr) return device.fail(cudaErrorInvalidValue);
  CUstream_st stream{false, 0, 0, std::make_shared<CUgraph_st>()};
  device.streams.insert(&stream);
  const cudaError_t error = record(&stream);
  device.streams.erase(&stream);
  if (error != cudaSuccess) return error;

  Tasks& recorded = stream.capture->tasks;
  if (recorded.empty()) recorded[stream.last_captured = ++device.last_task] = {{}, [] {}};
  for (std::size_t i = 0; i < count; ++i) {
    if (graph->tasks.count(task_of(after[i])) == 0) return device.fail(cudaErrorInvalidValue);
    recorded.begin()->second.after.push_back(task_of(after[i]));
  }
  for (auto& [id, task] : recorded) task.is_counted = false;
  graph->first_task_of[stream.last_captured] = recorded.begin()->first;
  graph->tasks.merge(recorded);
  *node = node_of(stream.last_captured);
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaGraphAddEmptyNode(MYTOY_NEW_NODE) {
  return add_node(node, graph, after, count, [](cudaStream_t) { return cudaSuccess; });
}

cudaError_t cudaGraphAddKernelNode(MYTOY_NEW_NODE, const cudaKernelNodeParams* kernel) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    return cudaLaunchKernel(kernel->func, kernel->gridDim, kernel->blockDim, kernel->kernelParams,
                            kernel->sharedMemBytes, stream);
  });
}

cudaError_t cudaGraphAddMemcpyNode(MYTOY_NEW_NODE, const cudaMemcpy3DParms* box) {
  return add_node(node, graph, after, count,
                  [&](cudaStream_t stream) { return cudaMemcpy3DAsync(box, stream); });
}

cudaError_t cudaGraphAddMemcpyNode1D(MYTOY_NEW_NODE, void* to, const void* from, std::size_t bytes,
                                     cudaMemcpyKind kind) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
  });
}

cudaError_t cudaGraphAddMemsetNode(MYTOY_NEW_NODE, const cudaMemsetParams* rows) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    const cudaExtent extent{rows->width * rows->elementSize, rows->height, 1};
    return fill({rows->dst, rows->pitch}, {rows->value, rows->elementSize}, extent, {stream, true});
  });
}

cudaError_t cudaGraphAddHostNode(MYTOY_NEW_NODE, const cudaHostNodeParams* callback) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    return cudaLaunchHostFunc(stream, callback->fn, callback->userData);
  });
}

cudaError_t cudaGraphAddChildGraphNode(MYTOY_NEW_NODE, cudaGraph_t child) {
  MYTOY_ENTER();
  if (child == nullptr) return device.fail(cudaErrorInvalidValue);
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    submit(device, stream, {});
    const auto add = [&](Task task) {
      stream->capture->tasks[++device.last_task] = std::move(task);
      return device.last_task;
    };
    return submit(device, stream, copy_tasks(child->tasks, stream->last_captured, add));
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData* /*edges*/,
#endif
                                     std::size_t count) {
  MYTOY_ENTER();
  for (std::size_t i = 0; i < count; ++i) {
    if (graph == nullptr || graph->tasks.count(task_of(from[i])) == 0 ||
        graph->tasks.count(task_of(to[i])) == 0)
      return device.fail(cudaErrorInvalidValue);
    const TaskId first =
        graph->first_task_of.try_emplace(task_of(to[i]), task_of(to[i])).first->second;
    graph->tasks[first].after.push_back(task_of(from[i]));
  }
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  MYTOY_ENTER();
  if (graph == nullptr) return device.fail(cudaErrorInvalidValue);
  const std::size_t room = std::exchange(*count, 0);
  for (const auto& [id, task] : graph->tasks) {
    if (!task.work || (nodes != nullptr && *count == room)) continue;
    if (nodes != nullptr) nodes[*count] = node_of(id);
    ++*count;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  MYTOY_ENTER();
  if (graph == nullptr) return device.fail(cudaErrorInvalidValue);
  device.graphs.push_back(*clone = new CUgraph_st(*graph));
  return cudaSuccess;
}
