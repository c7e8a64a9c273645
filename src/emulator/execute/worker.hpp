// A Worker runs the blocks of a launch, a warp at a time. It owns everything that a running block
// needs.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>

#include "spin_watch.hpp"
#include "tool.hpp"

namespace emulator {

// One call of a function by some lanes of a warp.
struct Frame {
  explicit Frame(const Code& code);

  const Code& code;
  Frame* caller = nullptr;
  const Op* call = nullptr;          // in the caller
  const CodePlace* place = nullptr;  // of the innermost call in the user's code
  u32 depth = 0;                     // which is also its slot in the local window
  std::size_t stack_bytes = 0;       // that a GPU would need for it and its callers
  u64 serial = 0;                    // counts the Worker's calls
  Lanes lanes = 0;                   // that have not left it
  char* registers;
  char* locals;  // code.local_bytes for each lane

 private:
  struct alignas(64) CacheLine {
    char bytes[64];
  };
  std::vector<CacheLine> storage_;
};

inline const CodePlace* place_of(const Op& op, const Frame& frame) {
  return op.place != nullptr ? op.place : frame.place;
}

// Lanes that run together. A path that waits has `next` just behind the Op that it waits in.
struct Path {
  const Op* next;
  Frame* frame;
  Lanes lanes;

  const Op& last_op() const { return next[-1]; }
};

struct Warp {
  int number = 0;  // in its block
  Lanes alive = 0;
  bool has_started = false;
  std::vector<Tool*> followers;  // which are told of each Op
  std::array<PerLane<u32>, 3> thread_index{};
  // Each lane that is alive is in the running path, or in one path of these.
  std::vector<Path> ready;     // the last runs first
  std::vector<Path> yielded;   // in a loop that may wait for other threads
  std::vector<Path> released;  // by a barrier, during the warp's own turn
  std::vector<Path> in_warp_function;
  std::vector<Path> at_barrier;

  int thread(int lane) const { return number * warp_size + lane; }
  // Until the block ends.
  void add_follower(Tool& tool) {
    if (std::count(followers.begin(), followers.end(), &tool) == 0) followers.push_back(&tool);
  }
};

struct Barrier {
  int arrived = 0;
  int expected = 0;  // 0 stands for all threads that are alive
  int votes = 0;
};

struct Block {
  int slot = 0;  // among the blocks that are under way
  s64 number = 0;
  Dim3 index{};
  int alive = 0;
  std::vector<Warp> warps;
  std::vector<u64> shared_memory;
  std::array<Barrier, 16> barriers{};
  u32 busy_barriers = 0;  // a bit for each barrier at which threads have arrived
};

// One lane's atomic, whose old value the kernel drops.
struct PostponedAtomic {
  void (*apply)(const PostponedAtomic& reduction);
  char* place;
  u64 first_operand, second_operand;
};

struct Worker {
  Worker(Regions& regions, KernelServices& services, const std::vector<Tool*>& tools)
      : regions(regions), services(services), tools(tools) {}

  // Returns why the kernel was stopped, if it was.
  std::optional<Stop> run(const Launch& launch);

  ThreadAt thread_at(const Op& op, int lane) const {
    return {warp->thread(lane), place_of(op, *path.frame)};
  }
  // Describes a stop at the first of these lanes.
  Stop stop_at(Stop::Cause cause, const Op& op, Lanes lanes) const {
    return {cause, thread_at(op, first_lane(lanes)), &op};
  }
  // At a branch backwards, and where threads end.
  void answer_knock(const Op& op) {
    if (!has_knock.load(std::memory_order_relaxed)) return;
    has_knock = false;
    tell_tools(&Tool::pauses, op);
  }
  template <typename Event, typename... Details>
  void tell_tools(Event event, const Details&... details) {
    for (Tool* tool : tools) (tool->*event)(*this, details...);
  }

  Regions& regions;
  KernelServices& services;
  const std::vector<Tool*>& tools;

  // What is running.
  const Launch* launch = nullptr;
  Block* block = nullptr;
  Warp* warp = nullptr;
  Path path{};

  // Another thread or a signal handler may set this. The tools are then told where the kernel is.
  std::atomic<bool> has_knock{false};

  SpinWatch spin_watch;
  u64 clock = 0;
  u64 calls = 0;
  std::map<std::pair<s64, int>, int>
      last_errors;           // of launches from the kernel, by block and thread
  bool cannot_race = false;  // the access that the tools are told of
  // If this is set, a reduction outside shared memory is only added here.
  std::vector<PostponedAtomic>* postponed = nullptr;
  bool has_failed_assertion = false;  // the kernel stops when the block has ended

  // The regions in the windows, and those in global memory that were used last.
  Region dynamic_shared{}, parameters{}, local_frame{};
  std::array<const Region*, 64> recent_regions{};
  u64 generation_of_recent = 0;
  std::array<char, 32> nowhere{};  // takes a stray access that has no memory behind it

  std::deque<Block> blocks;  // by slot
  std::vector<std::unique_ptr<Frame>> frames;
  std::map<const Code*, std::vector<Frame*>> spare_frames;
};

// paths.cpp
// Runs the running warp until all of its lanes have ended, wait or have given way.
void run_warp(Worker& worker);
void make_ready(Warp& warp, const Path& path);

// frames.cpp. These take lanes out of the running path.
Frame& new_frame(Worker& worker, const Code& code, Lanes lanes);
void call_function(Worker& worker, const Op& op, Lanes lanes);
void return_from_function(Worker& worker, Lanes lanes);
void exit_lanes(Worker& worker, Lanes lanes);

// barriers.cpp
void arrive_at_barrier(Worker& worker, const Op& op, Lanes lanes);
void open_full_barriers(Worker& worker);

// meetings.cpp
void join_meeting(Worker& worker, const Op& op, Lanes lanes);
void hold_meetings(Worker& worker);
// For a block in which no thread can go on.
Stop why_stuck(const Block& block);

// addresses.cpp
// Finds the region of the first of `lanes`, and all other lanes that are inside it. It throws a
// Stop if that lane has no memory at its address. It returns false if the lane is just outside.
bool find_region(Worker& worker, const PerLane<Address>& addresses, Lanes lanes,
                 WarpAccess& access);

}  // namespace emulator
