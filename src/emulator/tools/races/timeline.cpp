#include "timeline.hpp"

#include <utility>

namespace emulator {

void Timeline::begin_turn(Actor actor) {
  turns_.push_back({++now_, actor});
  turn_start_ = first_stamp_of(now_);
}

void Timeline::task_queued(TaskId id, const std::vector<TaskId>& after,
                           const Operation& operation) {
  if (turns_.empty()) begin_turn({});
  tasks_.add(id, after, operation, ++now_);
}

void Timeline::task_starts(TaskId id) {
  const TaskNode& task = tasks_[id];
  const bool follows_all = last_host_access_ < task.queued &&
                           (task_start_ < task.queued ||
                            (follows_all_ != nullptr && tasks_.precedes(*follows_all_, task)));
  follows_all_ = follows_all ? &task : nullptr;
  begin_task(*(running_ = &task));
}

void Timeline::child_starts(const Operation& launch) {
  TaskNode& child = children_.emplace_back(*running_);
  child.operation.name = launch.name;
  child.operation.place = launch.place;
  child.operation.launch = launch.launch;
  begin_task(child);
}

void Timeline::begin_task(const TaskNode& task) {
  begin_turn({&task});
  task_start_ = now_;
  horizon_ = first_stamp_of(follows_all_ != nullptr ? now_ : task.queued);
  block_ = nullptr;
  barrier_ = 0;
  if (!fences_.empty()) fences_ = {};
}

void Timeline::host_resumes(bool nothing_is_queued) {
  begin_turn({});
  horizon_ = INT64_MAX;
  block_ = nullptr;
  if (!nothing_is_queued) return;
  turns_.clear();
  tasks_ = {};
  children_.clear();
  follows_all_ = nullptr;
  vain_wait_ = nullptr;
}

void Timeline::block_enters(int slot, std::int64_t number, bool is_new) {
  begin_turn({actor().task, number});
  if (slot >= static_cast<int>(blocks_.size())) blocks_.resize(slot + 1);
  block_ = &blocks_[slot];
  block_->number = number;
  block_->has_paused = !is_new;
  other_blocks_start_ = is_new ? first_stamp_of(task_start_) : turn_start_;
  if (is_new) {
    block_->start = block_->barrier = now_;
    block_->common = {};
    forget_own();
  }
  barrier_ = first_stamp_of(block_->barrier);
}

void Timeline::block_synchronized() {
  block_->barrier = ++now_;
  barrier_ = first_stamp_of(now_);
  for (const int thread : block_->owners) {
    for (const Knowledge which : all_knowledge)
      block_->common[which] = fences_.join(block_->common[which], block_->own[thread][which], now_);
  }
  forget_own();
}

void Timeline::forget_own() {
  for (const int thread : block_->owners) {
    block_->own[thread] = {};
    block_->last_found[thread] = {};
  }
  block_->owners.clear();
}

void Timeline::warp_synchronized(int warp, Lanes lanes, Lanes alive) {
  block_->any_lanes[warp] = ++now_;
  std::array<int, 32> threads{};
  int count = 0;
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1)
    threads[count++] = warp * 32 + __builtin_ctz(rest);
  for (const Knowledge which : all_knowledge) {
    FenceOrder::Past all = 0;
    for (int i = 0; i < count && !block_->owners.empty(); ++i)
      all = fences_.join(all, block_->own[threads[i]][which], now_);
    for (int i = 0; i < count && all != 0; ++i) add_to_own(which, threads[i], all);
  }
  // As at a barrier, lanes that have ended count as having come.
  if (lanes == alive) {
    block_->warps[warp] = now_;
    return;
  }
  block_->lanes.resize(1024);
  std::array<Tick, 32> known{};
  for (int i = 0; i < count; ++i) {
    for (int lane = 0; lane < 32; ++lane)
      known[lane] = std::max(known[lane], block_->lanes[threads[i]][lane]);
    known[threads[i] % 32] = now_;
  }
  for (int i = 0; i < count; ++i) block_->lanes[threads[i]] = known;
}

void Timeline::add_to_own(Knowledge which, int thread, FenceOrder::Past past) {
  if (past == 0) return;
  Pasts& pasts = block_->own[thread];
  if (*std::max_element(pasts.begin(), pasts.end()) == 0) block_->owners.push_back(thread);
  pasts[which] = fences_.join(own(which, thread), past, now_);
}

void Timeline::fenced(Scope scope) {
  ++now_;
  acquire(scope);
  const int warp = thread_ / warp_size;
  const Tick of_warp = std::max(block_->warps[warp], block_->barrier);
  FenceOrder::Past past = own(seen, thread_);
  for (int lane = 0; lane < 32 && !block_->lanes.empty(); ++lane) {
    const Tick known = block_->lanes[thread_][lane];
    if (known > of_warp)
      past = fences_.add({block_->number, warp * 32 + lane, known, 0, 0}, past, now_);
  }
  past = fences_.add({block_->number, thread_, now_, of_warp, block_->barrier}, past, now_);
  add_to_own(for_block, thread_, past);
  if (scope != Scope::block) add_to_own(for_device, thread_, past);
}

void Timeline::acquire(Scope scope) {
  if (scope == Scope::block) {
    add_to_own(acquired, thread_, own(seen_in_block, thread_));
  } else if (block_->own[thread_][seen] != 0) {
    block_->own[thread_][acquired] = block_->own[thread_][seen];
  } else {
    add_to_own(acquired, thread_, block_->common[seen]);
  }
}

void Timeline::look_at(Address address, Scope scope) {
  if (fences_.empty()) return;
  const std::array found{fences_.found_at(address, block_->number),
                         scope == Scope::block ? 0 : fences_.found_at(address, -1)};
  if (found == std::exchange(block_->last_found[thread_], found)) return;
  add_to_own(seen_in_block, thread_, found[0]);
  for (const FenceOrder::Past past : found) add_to_own(seen, thread_, past);
}

void Timeline::release(Address address, Scope scope) {
  if (!thread_has_fenced()) return;
  fences_.leave_at(address, block_->number, own(for_block, thread_), now_);
  if (scope != Scope::block) fences_.leave_at(address, -1, own(for_device, thread_), now_);
}

Actor Timeline::actor_of(Stamp stamp) const {
  const Tick tick = tick_of(stamp);
  if (recent_turn_ + 1 >= turns_.size() || tick < turns_[recent_turn_].start ||
      tick >= turns_[recent_turn_ + 1].start) {
    const auto next =
        std::upper_bound(turns_.begin(), turns_.end(), tick,
                         [](Tick sought, const Turn& turn) { return sought < turn.start; });
    recent_turn_ = next - turns_.begin() - 1;
  }
  return turns_[recent_turn_].actor;
}

QuickOrder Timeline::quick_order(int warp, bool is_shared) const {
  return {is_shared ? std::max(horizon_, barrier_) : horizon_, other_blocks_start_, turn_start_,
          barrier_, first_stamp_of(block_->any_lanes[warp])};
}

Distance Timeline::distance_from_earlier_turn(Stamp stamp) {
  if (tick_of(stamp) < task_start_) {
    const TaskNode* other = actor_of(stamp).task;
    if (other == nullptr) return Distance::host;
    return tasks_.precedes(*other, *running_) ? Distance::ordered : Distance::stream;
  }
  return block_->has_paused && actor_of(stamp).block == block_->number ? distance_in_block(stamp)
                                                                       : Distance::grid;
}

bool Timeline::includes(Knowledge which, Stamp stamp) {
  return !fences_.empty() && tick_of(stamp) >= task_start_ &&
         fences_.includes(which == seen ? 0 : 1, own(which, thread_), actor_of(stamp).block, stamp);
}

}  // namespace emulator
