// A missing wait often goes unnoticed on a GPU, because the work happens to finish in time. Here
// nothing runs until it is waited for, and then in an order that the caller can vary.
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

void queue(TaskId id, Task task) {
  device().pending.emplace(id, std::move(task));
  if (device().order == Order::at_once) run_until({id});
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
  if (needed.empty()) return;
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

  set_device_running(true);
  while (!ready.empty()) {
    const TaskId id = needed[ready.top().second];
    ready.pop();
    const auto task = pending.extract(id);
    if (task.mapped().work && device().sticky_error == cudaSuccess) task.mapped().work();
    for (const std::size_t i : followers[id]) {
      if (--waits[i] == 0) ready.emplace(priority(i), i);
    }
  }
  set_device_running(false);
}

void run_everything() {
  std::vector<TaskId> all;
  for (const auto& [id, task] : device().pending) all.push_back(id);
  run_until(all);
}

}  // namespace emulator
