// The executor and the runtime know no check and no count. They tell each Tool what happens.
#pragma once

#include <functional>
#include <memory>

#include "launch.hpp"

namespace emulator {

class FaultLog;

using TaskId = u64;

struct EventWait {
  const CodePlace* place = nullptr;
  bool was_recorded = false;
};

// What a routine of cuBLAS or the like would take on a GPU.
struct LibraryCost {
  double fixed_us, dram_us, arithmetic_us;
};

// A kernel, a copy, a library's routine or a callback, as it was given to a stream.
struct Operation {
  enum Direction : std::uint8_t { within_host, to_device, to_host, within_device };

  std::string name = {};             // the kernel's, or a word such as "copy"
  const CodePlace* place = nullptr;  // none for a task that only joins others
  const void* stream = nullptr;      // none for the default stream
  std::optional<Configuration> launch = {};
  std::size_t bytes_copied = 0;
  Direction direction = within_host;  // of a copy, as its pointers show it
  bool is_pageable = false;           // one side of the copy is ordinary host memory
  std::size_t bytes_set = 0;          // by a memset
  bool is_in_graph = false;
  EventWait last_wait = {};  // on its stream
  std::optional<LibraryCost> library_cost = {};
};

// An access by host code or by a copy.
struct HostAccess {
  const Region& region;
  Span span;
  AccessKind kind;
  const CodePlace* place;
};

// One row of a cudaMemcpy, or a memcpy by the host. Ordinary host memory has no region.
struct Copy {
  Span from;
  Address to;
  const Region* from_region;
  const Region* to_region;
  const CodePlace* place;
};

// What some lanes of the running warp access with one instruction, within one region.
struct WarpAccess {
  alignas(32) PerLane<u64> offsets;  // from the start of the region's usable bytes
  const Op* op;
  const char* registers;
  const Region* region;
  Address first;            // where the host holds the start of the region
  std::size_t lane_stride;  // 0, except in local memory, of which each lane has its own
  Lanes lanes;
  Lanes neighbours;  // those whose bytes come right after the bytes of the lane before
  Lanes repeats;     // those that have the address of the lane before

  char* bytes_of(int lane) const { return pointer_to(first + offsets[lane] + lane * lane_stride); }
  Address address_of_lane(int lane) const { return region->usable.first + offsets[lane]; }
  // What the lane is about to store.
  std::array<char, 32> stored_by(int lane) const;
};

// The lanes that have met in a warp function. They may have come from different instructions.
struct Meeting {
  WarpFunction function;
  Lanes mask;
  Lanes lanes;
  PerLane<const Op*> ops;
  PerLane<const struct Frame*> frames;
  PerLane<int> source_lanes;   // of a shuffle
  PerLane<u32> segment_masks;  // of a shuffle: 32 minus its width
};

// What a tool's twin gets from its core.
struct TwinSetting {
  const Launch& launch;
  FaultLog& doubts;  // takes whatever the tool would report
  // Takes work that must be done in the order of the blocks. Some core does it later, and never two
  // cores at once.
  std::function<void(std::function<void()>)> in_order;
};

class Tool {
 public:
  virtual ~Tool() = default;

  // The region is about to be freed, or has another size.
  virtual void region_changed(const Region& /*region*/) {}
  virtual void host_accesses(const HostAccess& /*access*/) {}

  // Of ordinary memory, in or near what Regions::watch() or watch_all() has asked for.
  virtual void host_accesses_own(Span /*span*/, AccessKind /*kind*/, const CodePlace* /*place*/) {}
  // Before the bytes are moved.
  virtual void copies(const Copy& /*copy*/) {}
  // A routine of cuBLAS or the like, just after host_accesses() has told of its read.
  virtual void library_computes_with(const HostAccess& /*access*/, const std::string& /*routine*/) {
  }
  virtual void host_reads_clock(const CodePlace* /*place*/) {}
  virtual void program_ends() {}

  // The harness has switched the counts of a profile on or off.
  virtual void counting_set(bool /*is_on*/) {}

  // The program has asked for a kernel or a copy. For a graph this is told at each launch.
  virtual void requested(const Operation& /*operation*/) {}
  virtual void launch_rejected(const Operation& /*operation*/) {}
  virtual void graph_launched() {}
  virtual void streams_changed(std::size_t /*count*/) {}
  // In a call whose purpose is to wait, and in a copy that is not called Async.
  virtual void host_waits() {}
  // It asks whether work is done.
  virtual void host_queries() {}
  // The event that it waits for is not recorded.
  virtual void host_waits_in_vain(const CodePlace* /*wait*/) {}

  virtual void task_queued(TaskId /*id*/, const std::vector<TaskId>& /*after*/,
                           const Operation& /*operation*/) {}
  virtual void task_starts(TaskId /*id*/) {}
  // The task goes on with a kernel that one of its kernels has launched.
  virtual void child_starts(const Operation& /*launch*/) {}
  virtual void task_ends() {}
  // A task runs only when the host waits for it, so all that ran is now in the host's past.
  virtual void host_resumes(const CodePlace* /*wait*/, bool /*nothing_is_queued*/) {}

  // ../shortcuts skips a repeated launch, unless a tool must watch it.
  virtual bool must_watch() const { return false; }
  // What counts the last launch once more, without a run. It is empty if the tool cannot do that.
  virtual std::function<void()> replay_of_launch() { return {}; }

  // ../shortcuts also tries to spread a launch over the cores. The tool is then told none of the
  // Worker's events. Each core tells a twin of the tool instead, if the tool makes one. If no core
  // has doubts, the tool learns what each twin has learnt, and is then told of the success.
  virtual bool needs_one_core() const { return must_watch(); }
  virtual void cores_start(const Launch& /*launch*/) {}
  virtual std::unique_ptr<Tool> new_twin(const TwinSetting& /*setting*/) { return nullptr; }
  virtual void learn_from(Tool& /*twin*/) {}
  virtual void cores_succeed(const Launch& /*launch*/) {}

  // The Worker says which launch, block and warp is running.
  virtual void grid_starts(Worker& /*worker*/) {}
  virtual void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) {}
  virtual void block_enters(Worker& /*worker*/, bool /*is_new*/) {}
  virtual void block_ends(Worker& /*worker*/) {}
  virtual void block_is_skipped(Worker& /*worker*/) {}
  // Before this Op, because Worker::has_knock was set.
  virtual void pauses(Worker& /*worker*/, const Op& /*op*/) {}

  // Only in a warp that this tool follows. `lanes` are those that the guard lets pass.
  virtual void executes(Worker& /*worker*/, const Op& /*op*/, Lanes /*lanes*/) {}
  // After a load, and before any other access. Accesses to local memory and to parameters are left
  // out.
  virtual void accesses(Worker& /*worker*/, const WarpAccess& /*access*/) {}
  // In place of that, for one lane that is just outside its region.
  virtual void strays(Worker& /*worker*/, const WarpAccess& /*access*/) {}
  // These lanes use the value of a speculative load. See instructions/speculation.hpp.
  virtual void uses_loaded(Worker& /*worker*/, const WarpAccess& /*access*/) {}
  // After an atomic update. `stored` are the lanes that have stored, which they did in their order.
  virtual void atomics_done(Worker& /*worker*/, const WarpAccess& /*access*/, Lanes /*stored*/) {}
  virtual void fences(Worker& /*worker*/, Lanes /*lanes*/, Scope /*scope*/) {}
  // The lanes end a group of cp.async, or wait until only so many groups are left.
  virtual void commits_copies(Worker& /*worker*/, Lanes /*lanes*/) {}
  virtual void waits_for_copies(Worker& /*worker*/, Lanes /*lanes*/, s64 /*groups_left*/) {}
  virtual void lanes_meet(Worker& /*worker*/, const Meeting& /*meeting*/) {}
  virtual void barrier_reached(Worker& /*worker*/, const Op& /*op*/, Lanes /*lanes*/) {}
  virtual void barrier_opens(Worker& /*worker*/) {}
  virtual void lanes_exit(Worker& /*worker*/, Lanes /*lanes*/) {}
};

// As in tell(tools, &Tool::task_starts, id).
template <typename Event, typename... Details>
void tell(const std::vector<Tool*>& tools, Event event, Details&&... details) {
  for (Tool* tool : tools) (tool->*event)(details...);
}

}  // namespace emulator
