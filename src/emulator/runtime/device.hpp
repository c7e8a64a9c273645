// The emulator's state, and what the files of its runtime share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "regions.hpp"
#include "watcher.hpp"

namespace emulator {

struct Task {
  std::vector<TaskId> after;
  std::function<void()> work;  // none for one that only joins others
  Operation operation = {};
  bool is_counted = true;  // not in a graph that is built by nodes, which a GPU's counter misses
  int queries = 0;         // that found it pending
};
using Tasks = std::map<TaskId, Task>;

}  // namespace emulator

struct CUstream_st {
  bool blocking = true;
  int priority = 0;
  emulator::TaskId last = 0;
  std::shared_ptr<CUgraph_st> capture = {};
  emulator::TaskId last_captured = 0;
};

struct CUgraph_st {
  emulator::Tasks tasks;
  // While it is being captured. The first stream began it.
  std::vector<CUstream_st*> streams = {};
  bool relaxed = false;
  bool spoilt = false;
  std::map<emulator::TaskId, emulator::TaskId> first_task_of = {};  // a node that was added
};

struct CUgraphExec_st {
  emulator::Tasks tasks;
  emulator::TaskId last_launch = 0;  // which the next one follows, on whichever stream
};

namespace emulator {

struct Device {
  std::vector<Observer*> observers;
  std::vector<Watcher*> watchers;
  Watcher* checker = nullptr;  // the one of them that finds faults
  bool is_profiled = true;     // in a program that was built for it

  std::thread::id host_thread;
  const void* call_site = nullptr;  // of the runtime's function that is under way
  bool keeps_call_site = false;     // while one of them calls another
  cudaError_t last_error = cudaSuccess;
  cudaError_t sticky_error = cudaSuccess;     // as on a GPU, a kernel's failure stays
  std::function<void()> report_unseen_error;  // at the end, unless cudaGetLastError has been called

  std::size_t memory_bytes = 0;
  Regions regions;
  std::map<cudaLimit, std::size_t> limits{{cudaLimitStackSize, 1024},
                                          {cudaLimitPrintfFifoSize, 1 << 20},
                                          {cudaLimitMallocHeapSize, 8 << 20}};
  std::map<char*, std::string> host_scribbles;  // on the device's variables: what to put back
  std::size_t heap_bytes = 0;                   // that kernels have allocated
  std::map<const Kernel*, bool> is_muted;       // for each kernel that has printed

  Order order = Order::oldest_first;
  bool swaps_starts = false;
  TaskId last_task = 0;
  Tasks pending;  // queued, and not run yet
  bool is_running_tasks = false;
  bool is_exiting = false;

  CUstream_st default_stream;
  CUstream_st per_thread_stream;
  std::set<cudaStream_t> streams;
  std::set<TaskId> ahead_of_default;  // the last tasks of blocking streams, since the default's
  std::set<CUgraph_st*> captures;
  std::set<cudaEvent_t> events;
};

// Made on first use and never destroyed, so that objects at file scope can hold CUDA's resources.
Device& make_device();
inline Device* the_device = nullptr;
inline Device& device() { return the_device != nullptr ? *the_device : make_device(); }

// As in notify(&Observer::queued, operation).
template <typename Event, typename... Details>
void notify(Event event, const Details&... details) {
  for (Observer* observer : device().observers) (observer->*event)(details...);
}
template <typename Event, typename... Details>
__attribute__((always_inline)) inline void tell(Event event, const Details&... details) {
  for (Watcher* watcher : the_device->watchers) (watcher->*event)(details...);
}

// Notes the error for cudaGetLastError, and returns it.
cudaError_t fail(cudaError_t error);
// The sticky error, if there is one.
cudaError_t device_status();
cudaError_t enter(const void* call_site);
void finish_at_exit();

// Starts each function of the runtime.
#define MYTOY_ENTER() \
  if (const cudaError_t failure = ::emulator::enter(__builtin_return_address(0))) return failure

// A fault in the call that is under way.
void report_call(const char* topic, const std::function<Fault(const Line& call)>& describe);

// scheduler.cpp
TaskId queue(Task task);
// Runs these tasks and those that they wait for, and no others.
void run_until(const std::vector<TaskId>& targets);
void run_everything();
std::vector<TaskId> with_ancestors(const Tasks& tasks, std::vector<TaskId> targets);
// What a query answers.
cudaError_t ask_about(const std::vector<TaskId>& tasks);

// streams.cpp
CUstream_st* find_stream(cudaStream_t handle);
// Queues or captures a task, after what CUDA's rules say that it must follow.
cudaError_t submit(cudaStream_t handle, Task task);
cudaError_t wait_for_stream(cudaStream_t handle);
void announce(const Operation& operation);

// graphs.cpp
cudaError_t spoil(CUgraph_st& capture, cudaError_t error);
// For a call that waits or allocates, which spoils every capture that is not relaxed.
cudaError_t forbid_during_capture();
// Gives a copy of each task to `add`, after `start` and after the copies of those that it follows.
// Returns a task that follows them all. Tasks in a cycle are left out.
Task copy_tasks(const Tasks& tasks, TaskId start, const std::function<TaskId(Task)>& add);
void end_capture(std::shared_ptr<CUgraph_st> capture);

// memory.cpp
void reset_memory();

// copies.cpp
Fault address_of_variable(const Line& call, const Region& variable);

}  // namespace emulator
