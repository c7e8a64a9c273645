// Changing the nodes of a graph, before or after it has been instantiated.
#include "copies.hpp"
#include "graph_nodes.hpp"

using namespace emulator;

namespace {

cudaGraphNodeType type_of(const Task& task) {
  return task.operation.launch             ? cudaGraphNodeTypeKernel
         : task.operation.bytes_copied > 0 ? cudaGraphNodeTypeMemcpy
         : task.operation.bytes_set > 0    ? cudaGraphNodeTypeMemset
         : task.is_callback                ? cudaGraphNodeTypeHost
                                           : cudaGraphNodeTypeEmpty;
}

// The task keeps its place in its graph.
void take_work(Task& task, const Task& other) {
  task.work = other.work;
  task.operation = other.operation;
  task.kernel = other.kernel;
}

// A node's handle does not say which graph it is in. A clone has the same handles, and comes later.
Tasks* tasks_with(cudaGraphNode_t node) {
  MYTOY_LOCK();
  for (CUgraph_st* graph : device.graphs) {
    if (graph->tasks.count(task_of(node)) > 0) return &graph->tasks;
  }
  return nullptr;
}

Tasks* tasks_of(cudaGraphExec_t executable) {
  return executable == nullptr ? nullptr : &executable->tasks;
}

// `add` is the function that would add such a node, and `settings` are its last arguments.
template <typename Add, typename... Settings>
cudaError_t set_node(Tasks* tasks, cudaGraphNode_t node, const Add& add, Settings... settings) {
  MYTOY_ENTER();
  if (tasks == nullptr || tasks->count(task_of(node)) == 0)
    return device.fail(cudaErrorInvalidValue);
  CUgraph_st scratch;
  cudaGraphNode_t fresh = nullptr;
  if (const auto error = add(&fresh, &scratch, nullptr, 0, settings...)) return error;
  Task& task = tasks->at(task_of(node));
  if (type_of(task) != type_of(scratch.tasks.at(task_of(fresh))))
    return device.fail(cudaErrorInvalidValue, "The node is of another kind.");
  take_work(task, scratch.tasks.at(task_of(fresh)));
  return cudaSuccess;
}

// For each task, the places among all tasks of those that it follows.
std::vector<std::vector<std::size_t>> edges_of(const Tasks& tasks) {
  std::map<TaskId, std::size_t> places;
  for (const auto& [id, task] : tasks) places.emplace(id, places.size());
  std::vector<std::vector<std::size_t>> edges;
  for (const auto& [id, task] : tasks) {
    edges.emplace_back();
    for (const TaskId earlier : task.after) {
      if (places.count(earlier) > 0) edges.back().push_back(places[earlier]);
    }
  }
  return edges;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_SETTERS(Kind, Settings)                                                              \
  cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node, const Settings* settings) {     \
    return set_node(tasks_with(node), node, cudaGraphAdd##Kind##Node, settings);                   \
  }                                                                                                \
  cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, \
                                                 const Settings* settings) {                       \
    return set_node(tasks_of(executable), node, cudaGraphAdd##Kind##Node, settings);               \
  }
// NOLINTEND(bugprone-macro-parentheses)
MYTOY_SETTERS(Kernel, cudaKernelNodeParams)
MYTOY_SETTERS(Memcpy, cudaMemcpy3DParms)
MYTOY_SETTERS(Memset, cudaMemsetParams)
MYTOY_SETTERS(Host, cudaHostNodeParams)

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           std::size_t bytes, cudaMemcpyKind kind) {
  return set_node(tasks_with(node), node, cudaGraphAddMemcpyNode1D, to, from, bytes, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, std::size_t bytes,
                                               cudaMemcpyKind kind) {
  return set_node(tasks_of(executable), node, cudaGraphAddMemcpyNode1D, to, from, bytes, kind);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  MYTOY_ENTER();
  const Tasks* tasks = tasks_with(node);
  if (tasks == nullptr) return device.fail(cudaErrorInvalidValue);
  *type = type_of(tasks->at(task_of(node)));
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* settings) {
  MYTOY_ENTER();
  const Tasks* tasks = tasks_with(node);
  if (tasks == nullptr || !tasks->at(task_of(node)).kernel)
    return device.fail(cudaErrorInvalidValue);
  const Task& task = tasks->at(task_of(node));
  const auto [grid, block, shared_bytes, is_cooperative] =
      task.operation.launch.value_or(Configuration());
  *settings = {const_cast<void*>(task.kernel->address), {grid[0], grid[1], grid[2]},
               {block[0], block[1], block[2]},          static_cast<unsigned>(shared_bytes),
               task.kernel->arguments.data(),           nullptr};
  return cudaSuccess;
}

// A program that finds that an update has failed instantiates the graph anew. So that is no fault.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  MYTOY_ENTER();
  *info = {cudaGraphExecUpdateError, nullptr, nullptr};
  if (executable == nullptr || graph == nullptr) return device.fail(cudaErrorInvalidValue);
  const auto is_alike = [](const auto& a, const auto& b) {
    return type_of(a.second) == type_of(b.second);
  };
  info->result =
      edges_of(executable->tasks) != edges_of(graph->tasks)
          ? cudaGraphExecUpdateErrorTopologyChanged
      : std::equal(graph->tasks.begin(), graph->tasks.end(), executable->tasks.begin(), is_alike)
          ? cudaGraphExecUpdateSuccess
          : cudaGraphExecUpdateErrorNodeTypeChanged;
  if (info->result != cudaGraphExecUpdateSuccess)
    return this_thread(device).last_error = cudaErrorGraphExecUpdateFailure;
  auto fresh = graph->tasks.begin();
  for (auto& [id, task] : executable->tasks) take_work(task, fresh++->second);
  return cudaSuccess;
}
