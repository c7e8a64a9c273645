// Says whether something orders an earlier access before what runs now: a wait of the host, a
// stream, an event, a barrier, __syncwarp, or a fence with an atomic. That one of them happened to
// run first counts for nothing.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "fence_order.hpp"
#include "task_order.hpp"

namespace emulator {

// How far the maker of an earlier access is from what runs now, if nothing orders the two.
enum class Distance { ordered, warp, block, grid, stream, host };

struct Actor {
  const TaskNode* task = nullptr;  // none for the host
  std::int64_t block = 0;
};

// What a thread of the running block can tell from a stamp alone. It uses no branches, so that
// a compiler can vectorise it.
struct QuickOrder {
  s64 past;  // all before it is ordered
  s64 other_blocks_start, turn_start, barrier;
  s64 warp_synchronized;  // a __syncwarp may have ordered what its own warp did before this

  static constexpr s64 unknown = 7;  // as a distance

  // All bits are set for yes, and none for no.
  MYTOY_INLINE static s64 answer(bool is_yes) { return -s64{is_yes}; }

  bool is_past_for_all(Stamp stamp) const {
    return stamp < past || (stamp >= turn_start && stamp < barrier);
  }
  MYTOY_INLINE s64 is_past(Stamp stamp, Stamp own) const {
    const s64 is_own = answer(((stamp ^ own) & stamp_of(0, 1023, 0)) == 0);
    return answer(stamp < past) |
           (~answer(stamp < turn_start) & (answer(stamp < barrier) | is_own));
  }
  // The larger the number, the further away. It is 0 for what is past.
  MYTOY_INLINE s64 distance(Stamp stamp, Stamp own) const {
    const s64 is_earlier_turn = answer(stamp < turn_start);
    const s64 is_own_warp = answer(((stamp ^ own) & stamp_of(0, 1024 - warp_size, 0)) == 0);
    const s64 in_block =
        (is_own_warp & (1 | answer(stamp < warp_synchronized))) | (~is_own_warp & 2);
    const s64 in_grid = 3 | answer(stamp < other_blocks_start);
    return ~is_past(stamp, own) & unknown &
           ((is_earlier_turn & in_grid) | (~is_earlier_turn & in_block));
  }
};

class Timeline {
 public:
  void task_queued(TaskId id, const std::vector<TaskId>& after, const Operation& operation);
  void task_starts(TaskId id);
  void child_starts(const Operation& launch);
  void host_resumes(bool nothing_is_queued);
  void block_enters(int slot, std::int64_t number, bool is_new);
  // What follows is done or asked by this thread of the running block.
  void run_as(int thread) { thread_ = thread; }
  void block_synchronized();
  void warp_synchronized(int warp, Lanes lanes, Lanes alive);
  void fenced(Scope scope);
  // The half of a fence that orders what follows it.
  void acquire(Scope scope);
  // A volatile or atomic read, and such a store. In shared memory their scope is the block.
  void look_at(Address address, Scope scope);
  void release(Address address, Scope scope);
  // The host has waited for an event that was not recorded.
  void host_waited_in_vain(const CodePlace* wait) { vain_wait_ = turns_.empty() ? nullptr : wait; }
  void host_accessed() { last_host_access_ = now_; }

  bool is_in_task() const { return actor().task != nullptr; }
  // Every other task, and all that the host has done, is ordered before or after the running task.
  bool is_task_alone() const { return follows_all_ != nullptr && tasks_.is_one_chain(); }
  bool is_in_kernel() const { return block_ != nullptr; }
  bool has_fences() const { return !fences_.empty(); }
  const CodePlace* vain_wait_of_host() const { return vain_wait_; }
  Tick now() const { return now_; }
  Tick task_start() const { return task_start_; }
  Tick block_start() const { return block_->start; }
  bool has_queued_tasks() const { return !turns_.empty(); }
  bool thread_has_fenced() const { return !fences_.empty() && own(for_block, thread_) != 0; }

  // The quick test that most stamps pass. Shared memory holds no stamp of another live block.
  bool is_long_past(Stamp stamp, bool is_shared) const {
    return stamp < horizon_ || (stamp < barrier_ && (is_shared || stamp >= turn_start_));
  }
  // No task that is queued, now or later, can race with it.
  bool is_before_all_tasks(Stamp stamp) const { return tick_of(stamp) < turns_.front().start; }
  // Leaves fences out, which are slow to ask.
  Distance distance(Stamp stamp) {
    return stamp >= turn_start_ ? distance_in_block(stamp) : distance_from_earlier_turn(stamp);
  }
  QuickOrder quick_order(int warp, bool is_shared) const;
  // Whether the thread has seen a flag that was raised after the access and a fence.
  bool has_seen(Stamp stamp) { return includes(seen, stamp); }
  // Whether it has then passed a fence of its own too.
  bool has_acquired(Stamp stamp) { return includes(acquired, stamp); }

  Actor actor_of(Stamp stamp) const;
  Actor actor() const { return turns_.empty() ? Actor{} : turns_.back().actor; }

 private:
  // A stretch of ticks in which one block, one copy or the host ran.
  struct Turn {
    Tick start;
    Actor actor;
  };
  // What a thread knows of other threads' accesses, and what its own fences have wrapped up.
  // Neighbours in this list are often equal, and then share their nodes.
  enum Knowledge : std::uint8_t { seen_in_block, seen, acquired, for_block, for_device };
  static constexpr std::array all_knowledge{seen_in_block, seen, acquired, for_block, for_device};
  using Pasts = std::array<FenceOrder::Past, all_knowledge.size()>;
  // Ticks only grow, so what an earlier block left in here orders nothing.
  struct BlockOrder {
    std::int64_t number = 0;
    Tick start = 0;
    Tick barrier = 0;
    std::array<Tick, 32> warps = {};          // the last __syncwarp of all lanes
    std::array<Tick, 32> any_lanes = {};      // the last __syncwarp of any lanes
    std::vector<std::array<Tick, 32>> lanes;  // for each thread, after one of some lanes
    Pasts common = {};
    std::vector<Pasts> own = std::vector<Pasts>(1024);  // where they are more than the common ones
    std::vector<int> owners;
    // What each thread found at its last look. To find the same again adds nothing.
    std::vector<std::array<FenceOrder::Past, 2>> last_found{1024};
    bool has_paused = false;
  };

  Distance distance_in_block(Stamp stamp) const {
    if (block_ == nullptr || stamp < barrier_) return Distance::ordered;
    const unsigned mine = thread_;
    const unsigned other = thread_of(stamp);
    if (other / 32 != mine / 32) return Distance::block;
    const bool synchronized =
        other == mine || tick_of(stamp) < block_->warps[mine / 32] ||
        (!block_->lanes.empty() && tick_of(stamp) < block_->lanes[mine][other % 32]);
    return synchronized ? Distance::ordered : Distance::warp;
  }
  Distance distance_from_earlier_turn(Stamp stamp);
  void begin_turn(Actor actor);
  void begin_task(const TaskNode& task);
  FenceOrder::Past own(Knowledge which, int thread) const {
    return block_->own[thread][which] != 0 ? block_->own[thread][which] : block_->common[which];
  }
  void add_to_own(Knowledge which, int thread, FenceOrder::Past past);
  void forget_own();
  bool includes(Knowledge which, Stamp stamp);

  Tick now_ = 1;
  Stamp horizon_ = INT64_MAX;  // all before it is ordered before the running task
  Stamp turn_start_ = 0;
  Stamp barrier_ = 0;
  Stamp other_blocks_start_ = 0;  // from here to this turn, only they ran
  Tick task_start_ = 0;
  Tick last_host_access_ = 0;
  const CodePlace* vain_wait_ = nullptr;
  const TaskNode* follows_all_ = nullptr;  // the last task, if it followed all that ran before it

  std::vector<Turn> turns_;              // since nothing was queued
  mutable std::size_t recent_turn_ = 0;  // that was asked for
  TaskOrder tasks_;
  const TaskNode* running_ = nullptr;
  std::deque<TaskNode> children_;  // each has the place of its task in the order, and its own name
  FenceOrder fences_;
  std::deque<BlockOrder> blocks_;  // by slot
  BlockOrder* block_ = nullptr;
  int thread_ = 0;
};

}  // namespace emulator
