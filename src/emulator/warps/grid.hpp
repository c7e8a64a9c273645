// Runs a kernel. Each thread runs until it ends or must wait, and then another of its block does.
// One block runs at a time, to its end, unless its threads wait for another block.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "../runtime/device.hpp"

// Kernels see this as constant.
extern "C" emulator::ThreadState emulator_thread_state;

namespace emulator {

struct Launch {
  Kernel* kernel;
  Configuration shape;
  const void* call_site;
  void (*thread)();
  std::string parameters;
};

void run_grid(const Launch& launch);

// A value that a shuffle took from a lane that did not take part.
struct UndefinedValue {
  const void* code = nullptr;  // of that shuffle; none if the thread holds no such value
  int taker = 0, source = 0;
  std::size_t bytes = 0;
  bool is_float = false;

  std::uint64_t bits() const;
  bool seems_to_be_in(const char* address, std::size_t size) const;
};

struct Thread {
  Thread* next = nullptr;  // in the queue that it waits in
  void* saved = nullptr;
  char* stack = nullptr;
  uint3 index = {};
  int number = 0;      // in its block
  int statements = 0;  // that it has passed: see pass_statement()
  int grid_barriers = 0;
  bool has_undefined_value = false;

  int warp() const { return number / 32; }
  int lane() const { return number % 32; }
};

class Queue {
 public:
  bool empty() const { return first_ == nullptr; }
  Thread* front() const { return first_; }
  void push(Thread& thread) {
    thread.next = nullptr;
    (empty() ? first_ : last_->next) = &thread;
    last_ = &thread;
  }
  Thread& pop() {
    Thread& thread = *first_;
    first_ = thread.next;
    return thread;
  }
  void take_all(Queue& other) {
    if (other.empty()) return;
    (empty() ? first_ : last_->next) = other.first_;
    last_ = other.last_;
    other.first_ = nullptr;
  }

 private:
  Thread* first_ = nullptr;
  Thread* last_ = nullptr;
};

// A lane's call of a warp function.
struct LaneCall {
  WarpCall call;
  unsigned mask;
  std::uint64_t value;  // what it brings, and then what it gets
  const void* code;
  int source = 0;  // these three are a shuffle's
  std::size_t bytes = 0;
  bool is_float = false;
  std::uint64_t* all_values = nullptr;  // for gather()
  unsigned lanes = 0;                   // those that came
  UndefinedValue undefined = {};        // kept from call to call
};

struct Warp {
  unsigned alive = 0;
  unsigned waiting = 0;
};

struct Barrier {
  const char* file;
  int line, serial;
  Queue threads = {};
  int count = 0;
  Votes votes = {};
};

struct Block {
  int slot = 0;  // among the blocks that are under way
  std::int64_t number = 0;
  uint3 index = {};
  int started = 0;
  int swapped_threads = 0;  // those whose two warps start in each other's place
  int alive = 0;
  std::vector<Thread> threads;
  std::vector<LaneCall> calls;  // by thread
  std::array<Warp, 32> warps;

  // In the order in which they get a turn, with the threads that have not started after the first.
  Queue ready;
  Queue converging;  // in __activemask()
  Queue polling;
  Barrier barrier = {};
  Votes last_votes = {};
  const Thread* furthest_ended = nullptr;

  std::int64_t polls = 0;  // in this turn
  int grid_barriers = 0;
  bool waits_for_grid = false;
  std::string shared_memory;  // while another block has its turn
};

struct Running {
  const Launch* launch = nullptr;
  Block* block = nullptr;
  Thread* thread = nullptr;
  void* scheduler = nullptr;  // the host's stack
  bool is_stopped = false;
  bool stops_after_block = false;
  std::int64_t fruitless_polls = 0;
  std::uintptr_t lowest_polled = 0, highest_polled = 0;
};
inline Running running;

// Whose code this host thread is running. The program's other threads are not watched.
enum class Side : char { other, host, kernel };
inline thread_local Side side = Side::other;
inline bool in_kernel() { return side == Side::kernel; }

inline std::int64_t volume(dim3 size) { return std::int64_t{size.x} * size.y * size.z; }
uint3 index_of(std::int64_t number, dim3 size);

// For faults.
std::string thread_name(int number, dim3 block);  // thread 5, or thread (1, 2)
std::string block_name(std::int64_t number, dim3 grid);
std::string running_thread_name();
std::string in_running_kernel();  // ", in kernel add, block 3"

// block.cpp
void start_block(Block& block, std::int64_t number);
// Runs the running block until it ends, or another should have a turn.
void give_block_a_turn();
// Goes on when the thread, which has put itself in a queue, has its turn again.
void wait_for_turn();
void leave_block();
// Lets the other threads run before this one looks at `address` again.
void poll(const void* address);
// Each other thread of the block runs until it ends or must wait.
void let_others_run();
void end_thread();
// The kernel ends here, and CUDA's calls return `error` from now on.
void stop_kernel(cudaError_t error);

// barriers.cpp and lanes.cpp: those that the thread was the last to be waited for may go on.
void release_barrier();
void release_lanes(int warp);
void release_converging();
void report_stuck_warp();

// traps.cpp
void catch_crashes();
// Of an access that no allocation holds. It does not return if the access would crash.
void report_stray_access(const Access& access, const Region* near);
void report_misaligned(const void* address, std::size_t alignment, const void* code);

// progress.cpp: a run that takes long says from time to time where it is.
void show_progress(const char* kernel, std::int64_t block, std::int64_t blocks);

}  // namespace emulator
