// All of the emulator's state, and what its own files share.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "emulator/control.hpp"

namespace emulator {

using TaskId = std::uint64_t;
struct Task {
  std::vector<TaskId> after;
  std::function<void()> work;
  std::optional<Operation> operation = {};  // kept in a graph, for the observers
};
using Tasks = std::map<TaskId, Task>;

}  // namespace emulator

struct CUstream_st {
  bool blocking = true;
  std::vector<emulator::TaskId> tail;  // what its next task must follow
  std::shared_ptr<CUgraph_st> capture;
  std::vector<emulator::TaskId> captured_tail;
};

namespace emulator {

enum class Place { pageable, pinned, device, overrun };

struct Allocation {
  std::size_t bytes;
  Place place;
};

struct Device {
  std::vector<Observer*> observers;

  cudaError_t last_error = cudaSuccess;
  cudaError_t sticky_error = cudaSuccess;  // as on a GPU, an illegal address stays

  std::size_t memory_bytes = 0;
  std::size_t allocated_bytes = 0;
  std::map<const char*, Allocation> allocations;
  volatile std::sig_atomic_t running = 0;

  Order order = Order::oldest_first;
  TaskId last_task = 0;
  Tasks pending;  // queued, and not run yet

  CUstream_st default_stream;
  std::set<cudaStream_t> streams;
  std::set<cudaStream_t> blocking_streams;
  std::set<cudaEvent_t> events;
};

// Made on first use and never destroyed, so that objects at file scope can hold CUDA's resources.
Device& device();

// As in notify(&Observer::queued, operation).
template <typename Event, typename... Details>
void notify(Event event, const Details&... details) {
  for (Observer* observer : device().observers) (observer->*event)(details...);
}

// Notes the error for cudaGetLastError, and returns it.
cudaError_t fail(cudaError_t error);

// scheduler.cpp
void queue(TaskId id, Task task);
// Runs these tasks and those that they wait for, and no others.
void run_until(const std::vector<TaskId>& targets);
void run_everything();
std::vector<TaskId> with_ancestors(const Tasks& tasks, std::vector<TaskId> targets);

// streams.cpp: queues or captures `work`, after what CUDA's rules say that it must follow.
cudaError_t submit(cudaStream_t stream, std::function<void()> work,
                   const std::optional<Operation>& operation = {});
bool is_capturing(cudaStream_t stream);

// memory.cpp
bool is_visible_to_device(const void* pointer);
// Device memory can be touched only while queued work runs, so that host code which does so
// crashes.
void set_device_running(bool running);

}  // namespace emulator
