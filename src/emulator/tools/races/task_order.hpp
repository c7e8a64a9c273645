// Which kernels and copies CUDA's rules put before which.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emulator/execute/tool.hpp"
#include "shadow.hpp"

namespace emulator {

// Tasks form chains, in which each follows the one before. A search back through them visits only
// the junctions, where a chain also follows another.
struct TaskNode {
  TaskId id;
  Operation operation;
  Tick queued;
  struct Chain* chain = nullptr;
  const TaskNode* junction = nullptr;         // the last in its chain, itself included
  std::vector<const TaskNode*> parents = {};  // of a junction: in other chains, and the one before
  mutable std::uint64_t visited_by = 0;
};

struct Chain {
  const TaskNode* last = nullptr;
  std::unordered_map<const Chain*, TaskId> follows = {};  // as far as searches have found
};

class TaskOrder {
 public:
  void add(TaskId id, const std::vector<TaskId>& after, const Operation& operation, Tick now);
  const TaskNode& operator[](TaskId id) const { return nodes_.at(id); }
  bool is_one_chain() const { return chains_.size() == 1; }
  // `later` must be the task that is running.
  bool precedes(const TaskNode& earlier, const TaskNode& later);

 private:
  std::unordered_map<TaskId, TaskNode> nodes_;
  std::deque<Chain> chains_;
  // A search goes on where the last one for the same task stopped.
  const TaskNode* searching_from_ = nullptr;
  std::vector<const TaskNode*> frontier_;  // a heap, with the newest on top
};

}  // namespace emulator
