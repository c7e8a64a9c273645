// Gives the blocks of a grid their turns, and the warps of a block. One block runs to its end,
// unless its threads wait for another block.
#include "worker.hpp"

#include <cstdio>
#include <cstdlib>

namespace emulator {
namespace {

// A block that makes progress while some of its warps wait keeps its turn for this many rounds.
constexpr int most_waiting_rounds = 64;

void shape_block(Block& block, const Launch& launch) {
  const auto threads = static_cast<int>(volume(launch.shape.block));
  block.warps.resize((threads + warp_size - 1) / warp_size);
  for (int thread = 0; thread < threads; ++thread) {
    Warp& warp = block.warps[thread / warp_size];
    warp.number = thread / warp_size;
    const Dim3 index = index_of(thread, launch.shape.block);
    for (int axis = 0; axis < 3; ++axis) warp.thread_index[axis][thread % warp_size] = index[axis];
  }
  block.shared_memory.resize((launch.kernel->shared_end + launch.shape.shared_bytes + 7) / 8);
}

void start_block(Block& block, const Launch& launch, s64 turn) {
  const bool is_swapped = launch.swaps_starts && turn < 2 && volume(launch.shape.grid) > 1;
  block.number = is_swapped ? 1 - turn : turn;
  if (launch.starts_with_last_block)
    block.number = (turn > 0 ? turn : volume(launch.shape.grid)) - 1;
  block.index = index_of(block.number, launch.shape.grid);
  block.alive = static_cast<int>(volume(launch.shape.block));
  for (Warp& warp : block.warps) {
    warp.alive = all_lanes >> std::max(warp.thread(warp_size) - block.alive, 0);
    warp.has_started = false;
    warp.followers.clear();
  }
}

// Returns false if the warp has nothing to run.
bool give_warp_a_turn(Worker& worker, Warp& warp) {
  if (!warp.has_started) {
    const Code& code = *worker.launch->kernel->code;
    Frame& frame = new_frame(worker, code, warp.alive);
    frame.place = worker.launch->place;
    frame.stack_bytes = worker.launch->kernel->frame_bytes_of(code);
    warp.ready.push_back({code.ops.data(), &frame, warp.alive});
    warp.has_started = true;
    worker.spin_watch.note_progress();
  }
  for (std::vector<Path>* paths : {&warp.yielded, &warp.released}) {
    for (const Path& path : *paths) make_ready(warp, path);
    paths->clear();
  }
  if (warp.ready.empty()) return false;
  worker.warp = &warp;
  run_warp(worker);
  return true;
}

// Returns when the block has ended, or should let another block run.
void give_block_a_turn(Worker& worker) {
  Block& block = *worker.block;
  const bool is_swapped = worker.launch->swaps_starts && volume(worker.launch->shape.block) >= 64;
  for (int waiting_rounds = 0; block.alive > 0;) {
    bool any_ran = false;
    bool any_waits = false;
    for (std::size_t i = 0; i < block.warps.size(); ++i) {
      Warp& warp = block.warps[is_swapped && i < 2 ? 1 - i : i];
      any_ran |= give_warp_a_turn(worker, warp);
      any_waits |= !warp.yielded.empty();
    }
    if (!any_ran) throw why_stuck(block);
    if (any_waits && worker.spin_watch.is_spinning()) return;
    if ((worker.spin_watch.take_wait() || any_waits) && ++waiting_rounds == most_waiting_rounds)
      return;
  }
}

// The multiples of the golden ratio spread evenly, and follow no period that a kernel could have.
bool is_skipped(const Launch& launch, s64 turn) {
  return launch.sampled_share < 1 && turn > 0 && turn + 1 < volume(launch.shape.grid) &&
         static_cast<u32>(turn * 0x9E3779B9) >= launch.sampled_share * 0x1p32;
}

void run_blocks(Worker& worker) {
  const Launch& launch = *worker.launch;
  std::deque<Block*> paused;
  std::vector<Block*> spare;
  std::size_t slots_used = 0;
  const s64 end = std::min(volume(launch.shape.grid), launch.first_turn + launch.turns);
  for (s64 started = launch.first_turn; started < end || !paused.empty();) {
    for (; is_skipped(launch, started); ++started) worker.tell_tools(&Tool::block_is_skipped);
    const bool is_new = started < end && static_cast<s64>(paused.size()) < launch.resident_blocks;
    if (is_new && spare.empty()) {
      if (slots_used == worker.blocks.size())
        worker.blocks.emplace_back().slot = static_cast<int>(slots_used);
      shape_block(*spare.emplace_back(&worker.blocks[slots_used++]), launch);
    }
    worker.block = is_new ? spare.back() : paused.front();
    is_new ? spare.pop_back() : paused.pop_front();
    if (is_new) start_block(*worker.block, launch, started++);

    worker.tell_tools(&Tool::block_enters, is_new);
    give_block_a_turn(worker);
    if (worker.has_failed_assertion) throw Stop{Stop::reported};
    if (worker.block->alive > 0) {
      paused.push_back(worker.block);
    } else {
      worker.tell_tools(&Tool::block_ends);
      spare.push_back(worker.block);
    }
  }
}

}  // namespace

void invariant_failed(const char* condition, const char* file, int line) {
  std::fprintf(
      stderr,
      "%s:%d: the CPU back end has a bug, and your program may be right: %s does not hold\n", file,
      line, condition);
  std::abort();
}

std::optional<Stop> Worker::run(const Launch& next_launch) {
  MYTOY_ASSERT(next_launch.resident_blocks > 0 &&
               next_launch.parameters.size() == next_launch.kernel->parameter_bytes);
  launch = &next_launch;
  has_failed_assertion = false;
  last_errors.clear();
  dynamic_shared =
      region_at({shared_window + start_in_slot(dynamic_shared_slot), launch->shape.shared_bytes},
                margin_bytes, Space::shared, Origin::dynamic_shared);
  dynamic_shared.made_at = launch->place;
  parameters = region_at({parameter_window + start_in_slot(0), launch->parameters.size()},
                         margin_bytes, Space::parameter, Origin::variable);

  std::optional<Stop> stop;
  tell_tools(&Tool::grid_starts);
  try {
    run_blocks(*this);
  } catch (const Stop& thrown) {
    stop = thrown;
    stop->block = block->number;
  }
  tell_tools(&Tool::grid_ends, stop.has_value());
  if (stop) {  // Some blocks are half done.
    blocks.clear();
    spare_frames.clear();
    frames.clear();
  }
  return stop;
}

}  // namespace emulator
