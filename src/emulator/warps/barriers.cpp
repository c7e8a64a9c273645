// Barriers for a block and for a grid.
#include "grid.hpp"

namespace emulator {
namespace {

void stop_at_barrier(const Place& others) {
  const Barrier& barrier = running.block->barrier;
  const std::string first =
      thread_name(barrier.threads.front()->number, running.launch->shape.block);
  note_fault({"barriers", running.launch->kernel}, [&]() -> Fault {
    return {"barrier that only some threads reach" + in_running_kernel(),
            {{line_in(barrier.file, barrier.line), first + " waits here"}, others},
            "Every thread of the block that has not returned must reach the same barrier. Move it "
            "out of the condition or loop, or use __syncwarp() within one warp."};
  });
  stop_kernel(cudaErrorLaunchFailure);
}

__attribute__((noinline)) void stop_at_other_barrier(const char* file, int line) {
  stop_at_barrier({line_in(file, line), running_thread_name() + " waits here instead"});
}

}  // namespace

void release_barrier() {
  Block& block = *running.block;
  if (const Thread* ended = block.furthest_ended;
      ended != nullptr && ended->statements > block.barrier.threads.front()->statements)
    stop_at_barrier({{},
                     thread_name(ended->number, running.launch->shape.block) +
                         " went around it, and on with the kernel"});
  tell(&Watcher::block_synchronized);
  block.ready.take_all(block.barrier.threads);
  block.last_votes = {block.barrier.votes.yes, block.barrier.count};
  block.barrier = {};
}

void block_barrier(const char* file, int line, int serial) {
  Block& block = *running.block;
  Barrier& barrier = block.barrier;
  if (barrier.count++ == 0) {
    barrier.file = file;
    barrier.line = line;
    barrier.serial = serial;
  } else if (barrier.line != line || barrier.serial != serial) {
    stop_at_other_barrier(file, line);
  }
  barrier.threads.push(*running.thread);
  if (barrier.count == block.alive) release_barrier();
  wait_for_turn();
}

Votes voting_barrier(const char* file, int line, int serial, bool vote) {
  running.block->barrier.votes.yes += vote ? 1 : 0;
  block_barrier(file, line, serial);
  return running.block->last_votes;
}

void grid_barrier(const char* file, int line) {
  if (!is_cooperative_launch()) {
    note_fault({"barriers", running.launch->kernel}, [&]() -> Fault {
      return {"barrier for the grid, in an ordinary launch" + in_running_kernel(),
              {{line_in(file, line), running_thread_name() + " waits for all blocks"}},
              "Launch the kernel with cudaLaunchCooperativeKernel, or split it in two."};
    });
    stop_kernel(cudaErrorLaunchFailure);
  }
  block_barrier(file, line);
  // The first thread to go on makes its whole block wait.
  Block& block = *running.block;
  if (running.thread->grid_barriers++ < block.grid_barriers) return;
  ++block.grid_barriers;
  block.waits_for_grid = true;
  block.ready.push(*running.thread);
  leave_block();
}

}  // namespace emulator
