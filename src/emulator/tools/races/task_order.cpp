#include "task_order.hpp"

#include <algorithm>

namespace emulator {

void TaskOrder::add(TaskId id, const std::vector<TaskId>& after, const Operation& operation,
                    Tick now) {
  TaskNode& node = nodes_.emplace(id, TaskNode{id, operation, now}).first->second;
  for (const TaskId earlier : after) {
    const auto found = nodes_.find(earlier);
    if (found == nodes_.end()) continue;
    const TaskNode& parent = found->second;
    if (node.chain == nullptr && parent.chain->last == &parent) {
      node.chain = parent.chain;
      node.junction = parent.junction;
    } else {
      node.parents.push_back(&parent);
    }
  }
  if (node.chain == nullptr) node.chain = &chains_.emplace_back();
  node.chain->last = &node;
  if (node.parents.empty()) return;
  if (node.junction != nullptr) node.parents.push_back(node.junction);
  node.junction = &node;
}

bool TaskOrder::precedes(const TaskNode& earlier, const TaskNode& later) {
  if (earlier.chain == later.chain) return true;
  const auto is_older = [](const TaskNode* a, const TaskNode* b) { return a->id < b->id; };
  const auto visit = [&](const TaskNode* junction) {
    if (junction == nullptr || junction->visited_by == later.id) return;
    junction->visited_by = later.id;
    frontier_.push_back(junction);
    std::push_heap(frontier_.begin(), frontier_.end(), is_older);
  };
  if (searching_from_ != &later) {
    searching_from_ = &later;
    frontier_.clear();
    visit(later.junction);
  }
  const TaskId& reached = later.chain->follows[earlier.chain];
  while (reached < earlier.id && !frontier_.empty() && frontier_.front()->id > earlier.id) {
    std::pop_heap(frontier_.begin(), frontier_.end(), is_older);
    const TaskNode* junction = frontier_.back();
    frontier_.pop_back();
    for (const TaskNode* parent : junction->parents) {
      TaskId& known = later.chain->follows[parent->chain];
      known = std::max(known, parent->id);
      visit(parent->junction);
    }
  }
  return reached >= earlier.id;
}

}  // namespace emulator
