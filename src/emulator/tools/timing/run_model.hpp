// When the host's calls, the kernels and the copies would start and end on a GPU.
#pragma once

#include <unordered_map>

#include "emulator/execute/tool.hpp"
#include "emulator/hardware/estimate.hpp"
#include "servers.hpp"

namespace emulator {

// What a launch's blocks need.
struct LaunchEstimate {
  PerLimit alone_us;
  double whole_gpu_us = 0;  // for which they leave no room to other kernels
  bool fills_gpu = false;
};

// The host's own code takes no time here. So an estimate does not depend on this machine.
class RunModel {
 public:
  explicit RunModel(const Card& card) : card_(card) {}

  // As a Tool is told.
  void streams_changed(std::size_t count) { streams_ = count; }
  void task_queued(TaskId id, const std::vector<TaskId>& after, const Operation& operation);
  void task_starts(TaskId id);
  // Returns the task's place on the timeline, if it is a kernel or a copy.
  std::optional<TimedWork> task_ends(const LaunchEstimate& launch);
  void host_resumes(bool nothing_is_queued);

  // When the running task has nothing more to wait for.
  double ready_us() const { return ready_.sum(); }
  const PerLimit& host_clock() const { return host_; }

 private:
  // A moment is the sum of the stretches on the longest path to it, by their limits.
  using Moment = PerLimit;
  struct Queued {
    Moment issued;
    std::vector<TaskId> after;
    Operation operation;
    bool has_work_of_graph;  // it is a kernel or a copy of a graph, or follows one there
  };

  double copy_us(const Operation& operation) const;
  Moment run_kernel(const LaunchEstimate& launch, TimedWork& work);
  Moment run_routine(const LibraryCost& cost, TimedWork& work);
  Moment run_copy(TimedWork& work);

  const Card& card_;
  std::size_t streams_ = 0;
  Moment host_;
  std::unordered_map<TaskId, Queued> queued_;
  std::unordered_map<TaskId, Moment> ends_;
  Moment latest_end_;
  Diary dispatcher_, multiprocessors_, engine_in_, engine_out_, link_;

  TaskId running_ = 0;
  Operation operation_;
  Moment ready_;
};

}  // namespace emulator
