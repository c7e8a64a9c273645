// Barriers for a block. Source 0 of the Op is the barrier's number, source 1 the count of threads
// that it waits for, and source 2 a vote.
#include <algorithm>

#include "instructions/lanewise.hpp"
#include "worker.hpp"

namespace emulator {
namespace {

u32 uniform_source(const Op& op, const Path& path, int source) {
  return Source<u32>(path.frame->registers, op.sources[source])[first_lane(path.lanes)];
}

u32 barrier_of(const Op& op, const Path& path) { return uniform_source(op, path, 0) % 16; }

void deliver_votes(const Path& path, const Barrier& barrier) {
  const Op& op = path.last_op();
  const auto mode = static_cast<BarrierMode>(op.value);
  if (mode == BarrierMode::wait) return;
  const int outcome = mode == BarrierMode::count_votes ? barrier.votes
                      : mode == BarrierMode::all_vote  ? barrier.votes == barrier.arrived
                                                       : barrier.votes > 0;
  for (const int lane : EachLane{path.lanes})
    set_lane(path.frame->registers, op.results[0], lane, outcome);
}

void open_barrier(Worker& worker, u32 number) {
  Block& block = *worker.block;
  worker.tell_tools(&Tool::barrier_opens);
  for (Warp& warp : block.warps) {
    const auto goes_on = [&](const Path& path) {
      if (barrier_of(path.last_op(), path) != number) return false;
      deliver_votes(path, block.barriers[number]);
      // The running warp goes on in the next round, so that the warps keep their order.
      &warp == worker.warp ? warp.released.push_back(path) : make_ready(warp, path);
      return true;
    };
    warp.at_barrier.erase(std::remove_if(warp.at_barrier.begin(), warp.at_barrier.end(), goes_on),
                          warp.at_barrier.end());
  }
  block.barriers[number] = {};
  block.busy_barriers &= ~(1U << number);
}

}  // namespace

void arrive_at_barrier(Worker& worker, const Op& op, Lanes lanes) {
  worker.tell_tools(&Tool::barrier_reached, op, lanes);
  const Path arriving{&op + 1, worker.path.frame, lanes};
  const u32 number = barrier_of(op, arriving);
  Barrier& barrier = worker.block->barriers[number];
  worker.block->busy_barriers |= 1U << number;
  barrier.arrived += count_of(lanes);
  barrier.expected = static_cast<int>(uniform_source(op, arriving, 1));
  barrier.votes +=
      count_of(lanes & read_as<Lanes>(arriving.frame->registers + op.sources[2].offset));
  if (static_cast<BarrierMode>(op.value) != BarrierMode::arrive) {
    worker.path.lanes &= ~lanes;
    worker.warp->at_barrier.push_back(arriving);
  }
  open_full_barriers(worker);
}

void open_full_barriers(Worker& worker) {
  const Block& block = *worker.block;
  for (const int number : EachLane{block.busy_barriers}) {
    const Barrier& barrier = block.barriers[number];
    if (barrier.arrived >=
        (barrier.expected > 0 ? std::min(barrier.expected, block.alive) : block.alive))
      open_barrier(worker, number);
  }
}

}  // namespace emulator
