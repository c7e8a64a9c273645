// A missing wait often goes unnoticed on a GPU, because the work happens to finish in time. Here
// nothing runs until it is waited for.
#include <algorithm>
#include <set>
#include <utility>

#include "device.hpp"

namespace emulator {

TaskId queue(Device& device, Task task) {
  const TaskId id = ++device.last_task;
  tell(device.tools, &Tool::task_queued, id, task.after, task.operation);
  device.work_queued += task.operation.place != nullptr;
  device.pending.emplace(id, std::move(task));
  return id;
}

std::vector<TaskId> with_ancestors(const Tasks& tasks, std::vector<TaskId> targets) {
  std::set<TaskId> found;
  while (!targets.empty()) {
    const auto task = tasks.find(targets.back());
    targets.pop_back();
    if (task == tasks.end() || !found.insert(task->first).second) continue;
    targets.insert(targets.end(), task->second.after.begin(), task->second.after.end());
  }
  return {found.begin(), found.end()};
}

// A task follows only older tasks, so the oldest can always run.
void run_until(Device& device, const std::vector<TaskId>& targets) {
  const std::vector<TaskId> needed = with_ancestors(device.pending, targets);
  if (needed.empty() || device.is_running_tasks) return;
  device.is_running_tasks = true;
  const auto started = std::chrono::steady_clock::now();
  for (const TaskId id : needed) {
    const auto task = device.pending.extract(id);
    tell(device.tools, &Tool::task_starts, id);
    try {
      if (task.mapped().work && device.sticky_error == cudaSuccess) task.mapped().work();
    } catch (const std::bad_alloc&) {
      end_for_want_of_memory(device, task.mapped().operation.place);
    }
    tell(device.tools, &Tool::task_ends);
  }
  device.time_in_tasks += std::chrono::steady_clock::now() - started;
  device.is_running_tasks = false;
  tell(device.tools, &Tool::host_resumes, device.is_exiting ? nullptr : device.here(),
       device.pending.empty());
  device.faults.print();
}

void run_everything(Device& device) {
  std::vector<TaskId> all;
  for (const auto& [id, task] : device.pending) all.push_back(id);
  run_until(device, all);
}

// Asking is not waiting, but a loop that asks until the work is done must end.
cudaError_t ask_about(Device& device, const std::vector<TaskId>& tasks) {
  constexpr int queries_until_done = 3;
  tell(device.tools, &Tool::host_queries);
  Tasks& pending = device.pending;
  bool is_done = true;
  for (const TaskId id : tasks) {
    if (pending.count(id) > 0 && ++pending[id].queries < queries_until_done) is_done = false;
  }
  // A task that only joins others, such as an event, is done as soon as they are.
  const auto has_work = [&](TaskId id) { return pending[id].operation.place != nullptr; };
  const std::vector<TaskId> needed = with_ancestors(pending, tasks);
  if (!is_done && std::any_of(needed.begin(), needed.end(), has_work)) return cudaErrorNotReady;
  run_until(device, tasks);
  return device.status();
}

}  // namespace emulator
