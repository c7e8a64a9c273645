// What the emulator's own files share.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "emulator/launch.hpp"
#include "tally/tally.hpp"

namespace emulator {

// Notes the error for cudaGetLastError, and returns it. As on a GPU, an illegal address stays.
cudaError_t fail(cudaError_t error);
cudaError_t sticky_error();

// scheduler.cpp: work that has been queued and has not run yet.
using TaskId = std::uint64_t;
struct Task {
  std::vector<TaskId> after;
  std::function<void()> work;
};
using Tasks = std::map<TaskId, Task>;

TaskId new_task_id();
void queue(TaskId id, Task task);
// Runs these tasks and those that they wait for, and no others.
void run_until(const std::vector<TaskId>& targets);
void run_everything();
std::vector<TaskId> with_ancestors(const Tasks& tasks, std::vector<TaskId> targets);
Order current_order();

// streams.cpp: queues or captures `work`, after what CUDA's rules say that it must follow.
cudaError_t submit(cudaStream_t stream, std::function<void()> work, toy::tally::Work counted = {});
bool is_capturing(cudaStream_t stream);

// memory.cpp
bool is_visible_to_device(const void* pointer);
// Device memory can be touched only while queued work runs, so that host code which does so
// crashes.
void set_device_running(bool running);

}  // namespace emulator
