// The emulated device, and what the files of its runtime share. CUDA's functions take no handle, so
// a process has one Device. Each of those functions fetches it, and passes it on.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "emulator/report/words.hpp"
#include "emulator/shortcuts/all_cores.hpp"

namespace emulator {

// What a graph's node tells of its kernel. The arguments point into the launch.
struct KernelCall {
  const void* address;
  Launch launch;
  std::vector<void*> arguments = {};
};

struct Task {
  std::vector<TaskId> after;
  std::function<void()> work;  // none for one that only joins others
  Operation operation = {};
  bool is_counted = true;  // not in a graph that is built by nodes, which a GPU's counter misses
  int queries = 0;         // that found it pending
  bool is_callback = false;
  std::shared_ptr<KernelCall> kernel = {};
};
using Tasks = std::map<TaskId, Task>;

struct HostThread;

}  // namespace emulator

struct CUstream_st {
  bool blocking = true;
  int priority = 0;
  emulator::TaskId last = 0;
  std::shared_ptr<CUgraph_st> capture = {};
  emulator::TaskId last_captured = 0;
  emulator::EventWait last_wait = {};
};

struct CUgraph_st {
  emulator::Tasks tasks;
  // While it is being captured. The first stream began it.
  std::vector<CUstream_st*> streams = {};
  bool relaxed = false;
  const emulator::HostThread* only_restricts = nullptr;  // with cudaStreamCaptureModeThreadLocal
  bool spoilt = false;
  std::map<emulator::TaskId, emulator::TaskId> first_task_of = {};  // a node that was added
};

struct CUgraphExec_st {
  emulator::Tasks tasks;
  emulator::TaskId last_launch = 0;  // which the next one follows, on whichever stream
};

namespace emulator {

// A kernel as the host knows it: by the address of the function that launches it.
struct HostKernel {
  Module* module;
  std::string name;                      // in the PTX
  std::size_t dynamic_shared_limit = 0;  // 0 unless cudaFuncSetAttribute has set it
};

// What <<<>>> has said, and where.
struct LaunchRequest {
  Configuration shape;
  cudaStream_t stream;
  const CodePlace* place;
};

// What the hooks of host code remember, to be quick.
struct HostWatch {
  u64 generation = 0;
  const Region* region = nullptr;
  Span gap;
  std::array<std::pair<const void*, const CodePlace*>, 256> places{};
  Address polled = 0;
  int polls = 0;
};

// The texts that the driver has put into an object.
struct DeviceTexts {
  std::string_view ptx, usage, unoptimised_ptx;
  bool is_relocatable;       // it was compiled with -rdc
  Module* module = nullptr;  // once it is registered
};

// What CUDA keeps for each thread of the host.
struct HostThread {
  cudaError_t last_error = cudaSuccess;
  std::vector<LaunchRequest> requests;          // a launch's arguments may launch too
  const CodePlace* place_of_request = nullptr;  // that the next launch carries out
  CUstream_st stream;                           // cudaStreamPerThread
};

struct UnseenError {
  const HostThread* thread;
  const CodePlace* place;
  cudaError_t error;
  std::function<bool()> report;  // false if the program may have looked at the error
};

struct FailedAllocation {
  const CodePlace* place;
  std::size_t bytes;
  bool is_in_kernel;
  const void* pointer = nullptr;  // the host's variable that was to be set
};

struct Device final : KernelServices {
  Device();

  // Notes the error for cudaGetLastError, and returns it. `cause` is for a program that ignores it.
  cudaError_t fail(cudaError_t error, const char* cause = "");
  // The same, for an error that cudaGetLastError does not return.
  void note_error(cudaError_t error, const char* cause);
  // The sticky error, if there is one.
  cudaError_t status() { return sticky_error == cudaSuccess ? cudaSuccess : fail(sticky_error); }
  // The place in host code that has called the runtime.
  const CodePlace* here() { return sources.current_place(); }
  // A fault in a call of the runtime.
  void report(const char* topic, const CodePlace* call,
              const std::function<Fault(Line call)>& describe);

  void print(const Launch& launch, const std::string& text) override;
  void assertion_failed(const Worker& worker, ThreadAt who, const std::string& condition) override;
  Address allocate(std::size_t bytes, const CodePlace* place) override;
  bool release(Address address, const CodePlace* place) override;
  Address prepare_launch(ThreadAt who, const Kernel& kernel, const Configuration& shape) override;
  int launch_prepared(const Worker& parent, ThreadAt who, Address arguments, u64 stream) override;
  u64 new_handle() override { return address_of(this); }
  Address text_of_error(int error) override;

  Sources sources;
  FaultLog faults;
  Regions regions;
  std::vector<Tool*> tools;
  std::vector<Tool*> checks;  // those tools that stop_checking() takes away
  Worker worker{regions, *this, tools};
  Tool* progress;
  Repeats repeats;
  AllCores all_cores{worker, *progress};
  s64 services_given = 0;  // to kernels, such as a printf
  HostWatch host_watch;

  std::map<const void*, DeviceTexts> texts;  // by the object's fat binary
  std::deque<Module> modules;
  std::map<const Module*, std::pair<std::vector<std::string_view>, std::optional<Module>>>
      unoptimised;
  std::map<const Kernel*, s64> rehearsal_steps;  // that are left
  std::map<const void*, HostKernel> kernels;
  std::map<const void*, Region*> symbols;  // the device's variables, by their names' addresses

  // From the running kernel. Those that are prepared are known by the addresses of their arguments.
  std::map<Address, Launch> prepared_launches;
  std::vector<Launch> child_launches, tail_launches;
  std::map<int, Address> error_texts;

  std::set<const cudaArray*> arrays;
  Textures textures;

  std::recursive_mutex turn;  // held by the host's thread that uses the Device
  std::deque<HostThread> threads;
  u64 entries = 0;
  bool expects_callbacks = false;

  cudaError_t sticky_error = cudaSuccess;  // as on a GPU, a kernel's failure stays
  std::vector<UnseenError> unseen_errors;  // since the last cudaGetLastError

  std::size_t machine_bytes = 0;
  std::optional<FailedAllocation> failed_allocation;
  std::map<cudaLimit, std::size_t> limits{
      {cudaLimitStackSize, 1024},           {cudaLimitPrintfFifoSize, 8'650'752},
      {cudaLimitMallocHeapSize, 8 << 20},   {cudaLimitDevRuntimePendingLaunchCount, 2048},
      {cudaLimitMaxL2FetchGranularity, 64}, {cudaLimitPersistingL2CacheSize, 0}};
  bool has_used_heap = false;
  std::size_t heap_bytes = 0;              // that kernels have allocated
  std::map<const Kernel*, bool> is_muted;  // for each kernel that has printed
  std::set<std::string> notes_printed;
  bool swaps_starts = false;
  double sampled_share = 1;  // of each launch's blocks
  // Of each launch. mylab profile sets it to 0 for all blocks, or as --sample says.
  std::optional<s64> sampled_blocks;
  bool samples_any_kernel = false;         // even one whose blocks may cooperate
  std::atomic<s64> managed_bytes_read{0};  // by host code

  TaskId last_task = 0;
  Tasks pending;        // queued, and not run yet
  s64 work_queued = 0;  // kernels, copies and callbacks, since the start
  std::chrono::steady_clock::duration time_in_tasks{};
  bool is_running_tasks = false;
  bool is_exiting = false;
  bool sums_up = false;  // at the end, in a note

  CUstream_st default_stream;
  bool has_stream_of_each_thread = false;  // as stream 0, after --default-stream per-thread
  std::set<cudaStream_t> streams;
  std::set<TaskId> ahead_of_default;  // the last tasks of blocking streams, since the default's
  std::set<CUgraph_st*> captures;
  std::list<CUgraph_st*> graphs;  // the oldest first
  std::set<cudaEvent_t> events;
};

// Made on first use and never destroyed, so that objects at file scope can hold CUDA's resources.
Device& the_device();
// None on a thread that has never called CUDA, whose accesses are not checked.
inline thread_local Device* device_of_this_thread = nullptr;
// For those threads. None until the Device is made.
inline std::atomic<Device*> device_of_process{nullptr};

// While this exists, no other thread of the host uses the Device.
class Entry {
 public:
  Entry();
  Device& device;

 private:
  std::lock_guard<std::recursive_mutex> turn_;
};

#define MYTOY_LOCK() \
  const Entry entry; \
  Device& device = entry.device

// Starts most functions of the runtime. A callback may not call them.
#define MYTOY_ENTER()                                                     \
  MYTOY_LOCK();                                                           \
  if (device.is_running_tasks) return device.fail(cudaErrorNotPermitted); \
  if (const cudaError_t failure = device.status()) return failure

// device.cpp
// Only the first call does anything.
void finish_at_exit();
// Says that something, such as a function, needs a GPU, and ends the program.
[[noreturn]] void end_for_want_of_gpu(Device& device, const std::string& what);
void print_note_once(Device& device, const std::string& text);

// modules.cpp. Throws a ptx::SyntaxError.
ptx::Program joined_program(const std::vector<std::string_view>& texts);

// host_threads.cpp
HostThread& this_thread(Device& device);
void expect_callbacks(Device& device);

// properties.cpp
cudaDeviceProp h100();

// scheduler.cpp
TaskId queue(Device& device, Task task);
// Runs these tasks and those that they wait for, and no others.
void run_until(Device& device, const std::vector<TaskId>& targets);
void run_everything(Device& device);
std::vector<TaskId> with_ancestors(const Tasks& tasks, std::vector<TaskId> targets);
// What a query answers.
cudaError_t ask_about(Device& device, const std::vector<TaskId>& tasks);

// streams.cpp
CUstream_st* find_stream(Device& device, cudaStream_t handle);
// Queues or captures a task, after what CUDA's rules say that it must follow.
cudaError_t submit(Device& device, cudaStream_t handle, Task task);
cudaError_t wait_for_stream(Device& device, cudaStream_t handle);
void announce(Device& device, const Operation& operation);
// What an Operation calls the stream.
const void* identity_of(Device& device, cudaStream_t handle);

// graphs.cpp
cudaError_t spoil(Device& device, CUgraph_st& capture, cudaError_t error);
// For a call that waits or allocates, which spoils every capture that is not relaxed.
cudaError_t forbid_during_capture(Device& device);
// Gives a copy of each task to `add`, after `start` and after the copies of those that it follows.
// Returns a task that follows them all. Tasks in a cycle are left out.
Task copy_tasks(const Tasks& tasks, TaskId start, const std::function<TaskId(Task)>& add);
void end_capture(Device& device, std::shared_ptr<CUgraph_st> capture);

// memory.cpp
// None if there is too little memory. The bytes are unset.
Region* allocate_region(Device& device, std::size_t bytes, Space space, Origin origin,
                        const CodePlace* place);
void free_region(Device& device, Region& region, const CodePlace* place);
void reset_memory(Device& device);

// out_of_memory.cpp
std::size_t memory_of_machine();
std::size_t device_memory_bytes(const Device& device);
bool is_machine_nearly_full(const Device& device);
void note_failed_allocation(Device& device, FailedAllocation failure);
// Reports the fault and returns true, if the address may come from a failed allocation's pointer.
// `who` is empty for the host, or as in "thread 3 ".
bool blame_failed_allocation(Device& device, Address address, const CodePlace* use,
                             const std::string& who = "");
// For a std::bad_alloc in the emulator itself.
[[noreturn]] void end_for_want_of_memory(Device& device, const CodePlace* place);

// errors.cpp. As in "cudaErrorInvalidValue (invalid argument)".
std::string describe_error(cudaError_t error);

// ignored_errors.cpp
void report_unseen_errors(Device& device);

// rehearsal.cpp. It returns the races that it has found, which the real run will mostly find too.
FaultLog rehearse(Device& device, Launch launch);

// launches.cpp. The first is empty if the launch is possible. The second leaves the parameters 0.
std::string objection_to_launch(const Kernel& kernel, const Configuration& shape);
Launch launch_of(Device& device, const Kernel& kernel, const Configuration& shape,
                 const CodePlace* place);

// child_launches.cpp
void run_with_children(Device& device, const Launch& first);

// kernels.cpp
void run_kernel(Device& device, Launch launch);

// host_faults.cpp
void catch_crashes();
void report_host_stray(Device& device, const Region& near, Span span, const char* verb);

// host_hooks.cpp
void check_host_access(Device& device, Span span, AccessKind kind, const void* code);
void note_access_of_other_thread(Device& device, Span span, AccessKind kind);
MYTOY_INLINE void note_host_access(const volatile void* address, std::size_t bytes, AccessKind kind,
                                   const void* code) {
  Device* device = device_of_process;
  if (device == nullptr || !device->regions.may_hold(address_of(address))) return;
  if (device_of_this_thread == nullptr)
    return note_access_of_other_thread(*device, {address_of(address), bytes}, kind);
  check_host_access(*device, {address_of(address), bytes}, kind, code);
}

// instruction_limit.cpp. It ends the program when its warps have run so many instructions.
Tool* new_instruction_limit(FaultLog& faults, s64 most);

// progress.cpp
Tool* new_progress_notes(Device& device);

}  // namespace emulator
