// Gives the threads of a block their turns. A thread gets a stack of its own only if it must wait.
#include <algorithm>

#include "fibers.hpp"
#include "grid.hpp"

namespace emulator {
namespace {

// These count steps, not seconds, so that a verdict is the same on every machine.
constexpr int rounds_in_a_turn = 1 << 14;
constexpr std::int64_t polls_in_a_turn = 1 << 14;
constexpr std::int64_t polls_until_deadlock = 1 << 25;

void run_threads();

inline void become(Thread& thread) {
  running.thread = &thread;
  emulator_thread_state.thread_index = thread.index;
}

inline Thread& start_thread(Block& block, char* stack) {
  const int turn = block.started++;
  Thread& thread = block.threads[turn < block.swapped_threads ? turn ^ 32 : turn];
  thread.stack = stack;
  thread.statements = thread.grid_barriers = 0;
  thread.has_undefined_value = false;
  return thread;
}

// None if the block has ended, or can never go on.
Thread* choose_when_none_is_ready(Block& block) {
  if (block.started < static_cast<int>(block.threads.size())) {
    char* stack = take_stack();
    if (stack == nullptr) {
      print_note("There is not enough memory for the threads of a block.\n");
      end_after_fault();
    }
    Thread& thread = start_thread(block, stack);
    thread.saved = start_on(stack, run_threads);
    return &thread;
  }
  if (!block.converging.empty()) release_converging();
  if (!block.ready.empty()) return &block.ready.pop();
  if (!block.polling.empty()) return &block.polling.pop();
  if (block.alive > 0) {
    report_stuck_warp();
    stop_kernel(cudaErrorLaunchFailure);
  }
  return nullptr;
}

__attribute__((always_inline)) inline void switch_from(void** saved) {
  Block& block = *running.block;
  Thread* next = block.ready.empty() ? choose_when_none_is_ready(block) : &block.ready.pop();
  if (next != nullptr) become(*next);
  if (next == nullptr || &next->saved != saved)
    emulator_switch(saved, next != nullptr ? next->saved : running.scheduler);
}

inline void retire(Block& block, const Thread& thread) {
  running.fruitless_polls = 0;
  if (thread.statements > (block.furthest_ended != nullptr ? block.furthest_ended->statements : 0))
    block.furthest_ended = &thread;
  Warp& warp = block.warps[thread.warp()];
  warp.alive &= ~(1U << thread.lane());
  if (warp.waiting != 0) release_lanes(thread.warp());
  if (--block.alive == block.barrier.count && block.alive > 0) release_barrier();
}

// The stack goes back only after the choice, which may take one.
void leave_stack(char* stack) {
  Block& block = *running.block;
  Thread* next = block.ready.empty() ? choose_when_none_is_ready(block) : &block.ready.pop();
  give_back_stack(stack);
  if (next != nullptr) become(*next);
  void* unused = nullptr;
  emulator_switch(&unused, next != nullptr ? next->saved : running.scheduler);
}

void run_threads() {
  Block& block = *running.block;
  char* const stack = running.thread->stack;
  const auto size = static_cast<int>(block.threads.size());
  for (void (*const body)() = running.launch->thread;; become(start_thread(block, stack))) {
    body();
    retire(block, *running.thread);
    if (!block.ready.empty() || block.started == size) leave_stack(stack);
  }
}

void give_way(std::int64_t polls) {
  running.block->polling.push(*running.thread);
  if ((running.block->polls += polls) > polls_in_a_turn) {
    leave_block();
  } else {
    wait_for_turn();
  }
}

Fault deadlock() {
  return {
      "deadlock" + in_running_kernel(),
      {{current_line(), running_thread_name() + " waits for a change that no thread makes"}},
      "Every thread under way waits. Is a lock never released, or a flag set only after a barrier? "
      "A kernel must not wait for a block that has not started, or for another kernel."};
}

}  // namespace

void start_block(Block& block, std::int64_t number) {
  const Configuration& shape = running.launch->shape;
  const auto size = static_cast<int>(volume(shape.block));
  const uint3 last = block.threads.empty() ? uint3{} : block.threads.back().index;
  if (block.threads.size() != static_cast<std::size_t>(size) || last.x + 1 != shape.block.x ||
      last.y + 1 != shape.block.y) {
    block.threads.resize(size);
    block.calls.resize(size);
    for (int i = 0; i < size; ++i)
      block.threads[i] = {nullptr, nullptr, nullptr, index_of(i, shape.block), i};
  }
  block.number = number;
  block.index = index_of(number, shape.grid);
  block.started = block.grid_barriers = 0;
  block.swapped_threads = device().swaps_starts && size >= 64 ? 64 : 0;
  block.alive = size;
  for (int first = 0; first < size; first += 32)
    block.warps[first / 32] = {~0U >> std::max(first + 32 - size, 0), 0};
  block.ready = block.converging = block.polling = {};
  block.barrier = {};
  block.furthest_ended = nullptr;
  block.waits_for_grid = false;
  block.shared_memory.clear();
}

void give_block_a_turn() {
  running.block->polls = 0;
  switch_from(&running.scheduler);
}

void wait_for_turn() { switch_from(&running.thread->saved); }

void leave_block() { emulator_switch(&running.thread->saved, running.scheduler); }

void poll(const void* address) {
  // To look at a new place is to make progress.
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  if (running.fruitless_polls++ == 0) running.lowest_polled = running.highest_polled = place;
  if (place < running.lowest_polled || place > running.highest_polled) {
    running.lowest_polled = std::min(running.lowest_polled, place);
    running.highest_polled = std::max(running.highest_polled, place);
    running.fruitless_polls = 1;
  }
  if (running.fruitless_polls > polls_until_deadlock) {
    note_fault({"deadlocks", running.launch->kernel}, deadlock);
    stop_kernel(cudaErrorLaunchFailure);
  }
  give_way(1);
}

void let_others_run() { give_way(0); }

void count_round() {
  static const Thread* looping = nullptr;
  static int rounds = 0;
  if (!in_kernel()) return;
  rounds = looping == running.thread ? rounds + 1 : 0;
  looping = running.thread;
  if (rounds < rounds_in_a_turn) return;
  rounds = 0;
  give_way(polls_in_a_turn / 64);
}

void idle() {
  if (in_kernel()) poll(nullptr);
}

void pass_statement() { ++running.thread->statements; }

void end_thread() {
  retire(*running.block, *running.thread);
  leave_stack(running.thread->stack);
}

void stop_kernel(cudaError_t error) {
  device().sticky_error = error;
  running.is_stopped = true;
  void* unused = nullptr;
  emulator_switch(&unused, running.scheduler);
}

}  // namespace emulator
