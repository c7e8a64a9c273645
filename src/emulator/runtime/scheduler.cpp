// A missing wait often goes unnoticed on a GPU, because the work happens to finish in time. Here
// nothing runs until it is waited for, and then in an order that the caller can vary.
#include <algorithm>
#include <queue>
#include <set>
#include <utility>

#include "device.hpp"

namespace emulator {
namespace {

// SplitMix64's mixer, which gives the same shuffle on every machine.
std::uint64_t scrambled(std::uint64_t number) {
  number = 1 + (number + 1) * 0x9E3779B97F4A7C15;
  number = (number ^ (number >> 30)) * 0xBF58476D1CE4E5B9;
  number = (number ^ (number >> 27)) * 0x94D049BB133111EB;
  return number ^ (number >> 31);
}

// Among the tasks that are ready, the one with the highest priority runs next.
std::uint64_t priority(std::size_t age_rank) {
  const Order order = device().order;
  if (order == Order::newest_first) return age_rank;
  return order == Order::shuffled ? scrambled(age_rank) : ~std::uint64_t{age_rank};
}

}  // namespace

TaskId queue(Task task) {
  const TaskId id = ++device().last_task;
  tell(&Watcher::task_queued, id, task.after, task.operation);
  device().pending.emplace(id, std::move(task));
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

void run_until(const std::vector<TaskId>& targets) {
  Tasks& pending = device().pending;
  const std::vector<TaskId> needed = with_ancestors(pending, targets);
  if (needed.empty() || device().is_running_tasks) return;
  std::vector<int> waits(needed.size());
  std::map<TaskId, std::vector<std::size_t>> followers;
  std::priority_queue<std::pair<std::uint64_t, std::size_t>> ready;
  for (std::size_t i = 0; i < needed.size(); ++i) {
    for (const TaskId earlier : pending[needed[i]].after) {
      if (pending.count(earlier) == 0) continue;
      ++waits[i];
      followers[earlier].push_back(i);
    }
    if (waits[i] == 0) ready.emplace(priority(i), i);
  }

  device().is_running_tasks = true;
  while (!ready.empty()) {
    const TaskId id = needed[ready.top().second];
    ready.pop();
    const auto task = pending.extract(id);
    tell(&Watcher::task_starts, id);
    if (task.mapped().work && device().sticky_error == cudaSuccess) task.mapped().work();
    tell(&Watcher::task_ends);
    for (const std::size_t i : followers[id]) {
      if (--waits[i] == 0) ready.emplace(priority(i), i);
    }
  }
  device().is_running_tasks = false;
  tell(&Watcher::host_resumes, pending.empty());
  print_faults();
}

void run_everything() {
  std::vector<TaskId> all;
  for (const auto& [id, task] : device().pending) all.push_back(id);
  run_until(all);
}

// Asking is not waiting, but a loop that asks until the work is done must end.
cudaError_t ask_about(const std::vector<TaskId>& tasks) {
  constexpr int queries_until_done = 3;
  Tasks& pending = device().pending;
  bool is_done = true;
  for (const TaskId id : tasks) {
    if (pending.count(id) > 0 && ++pending[id].queries < queries_until_done) is_done = false;
  }
  // A task that only joins others, such as an event, is done as soon as they are.
  const auto has_work = [&](TaskId id) { return pending[id].operation.call_site != nullptr; };
  const std::vector<TaskId> needed = with_ancestors(pending, tasks);
  if (!is_done && std::any_of(needed.begin(), needed.end(), has_work)) return cudaErrorNotReady;
  run_until(tasks);
  return device_status();
}

}  // namespace emulator
