#include "launch_counts.hpp"

#include <algorithm>
#include <utility>

namespace emulator {
namespace {

constexpr std::size_t most_held_atomics = 4096;

// `describe` gives the Example, if this case is the most wasteful so far.
template <typename Describe>
void offer_example(PlaceCounts& counts, Act act, int waste, const Describe& describe) {
  const auto number = static_cast<std::size_t>(act);
  if (waste < counts.waste_of_example[number]) return;
  counts.waste_of_example[number] = waste + 1;
  counts.examples[number] = describe();
}

void note_crowd(Count on_address, Tally& tally, Count& crowd) {
  tally.most_on_one_address = std::max(tally.most_on_one_address, on_address);
  crowd = std::max(crowd, on_address);
}

Act act_of(AccessKind kind, bool is_shared) {
  if (kind >= AccessKind::atomic_update) return Act::atomic;
  if (changes_memory(kind)) return is_shared ? Act::shared_store : Act::global_store;
  return is_shared ? Act::shared_load : Act::global_load;
}

}  // namespace

void LaunchCounts::block_enters(Worker& worker, bool is_new) {
  Block& block = *worker.block;
  if (blocks_.size() <= static_cast<std::size_t>(block.slot)) blocks_.resize(block.slot + 1);
  block_ = &blocks_[block.slot];
  if (is_new) *block_ = {std::vector<WarpState>(block.warps.size()), {}};
  for (Warp& warp : block.warps) warp.add_follower(*this);
}

std::unique_ptr<Tool> LaunchCounts::new_twin(const TwinSetting& setting) {
  auto twin = std::make_unique<LaunchCounts>(kernel);
  twin->to_original_ = [this, in_order = setting.in_order](std::vector<GlobalAtomic> atomics) {
    in_order([this, atomics = std::move(atomics)] {
      for (const GlobalAtomic& atomic : atomics) count_global_atomic(atomic);
    });
  };
  return twin;
}

void LaunchCounts::learn_from(Tool& twin) {
  const auto& other = static_cast<const LaunchCounts&>(twin);
  sums.add_blocks(other.sums);
  crowds.shared = std::max(crowds.shared, other.crowds.shared);
  bytes_to_host += other.bytes_to_host;
}

void LaunchCounts::block_ends(Worker& /*worker*/) {
  finish_request();
  for (const WarpState& warp : block_->warps) sums.warp_ended(warp.steps, warp.touched_memory);
  sums.block_ended(block_->touched_global_memory);
}

void LaunchCounts::barrier_opens(Worker& /*worker*/) {
  ++block_->barrier->barriers;
  for (WarpState& warp : block_->warps) warp.splits.clear();
}

// Each idle lane is put down to the latest branch that has sent it elsewhere.
void LaunchCounts::blame_idle_lanes(WarpState& warp, Lanes active) {
  const auto is_over = [&](const Split& split) { return (split.lanes & ~active) == 0; };
  warp.splits.erase(std::remove_if(warp.splits.begin(), warp.splits.end(), is_over),
                    warp.splits.end());
  Lanes explained = active;
  for (auto split = warp.splits.rbegin(); split != warp.splits.rend(); ++split) {
    if ((split->lanes & active) == 0) continue;
    split->tally->idled_lanes += count_of(split->lanes & ~explained);
    explained |= split->lanes;
  }
}

void LaunchCounts::executes(Worker& worker, const Op& op, Lanes lanes) {
  finish_request();
  const bool is_test =
      (op.kind == Op::branch || op.kind == Op::ret) && op.guard != always_true.offset;
  if (!op.starts_instruction && !is_test && op.kind != Op::barrier) return;
  PlaceCounts& counts = sums.at(place_of(op, *worker.path.frame));
  WarpState& warp = block_->warps[worker.warp->number];
  const Lanes active = worker.path.lanes;
  const auto example = [&](Act act, Lanes taken) {
    return Example{act, worker.block->number, worker.warp->number, active, taken};
  };
  if (op.kind == Op::barrier) block_->barrier = &counts.tally;
  if (op.starts_instruction) {
    ++warp.steps;
    ++counts.tally.steps;
    counts.tally.active_lanes += count_of(active);
    if (!warp.splits.empty()) blame_idle_lanes(warp, active);
    offer_example(counts, Act::step, warp_size - count_of(active),
                  [&] { return example(Act::step, 0); });
  }
  if (!is_test) return;
  const bool is_split = lanes != 0 && lanes != active;
  ++counts.tally.branches;
  counts.tally.splits += is_split;
  if (is_split) warp.splits.push_back({&counts.tally, active});
  // A branch forwards jumps over what its test guards.
  const Lanes taken = op.kind == Op::branch && &worker.path.frame->code.ops[op.value] <= &op
                          ? lanes
                          : active & ~lanes;
  const int waste = is_split ? warp_size + std::min(count_of(lanes), count_of(active & ~lanes))
                             : warp_size - count_of(active);
  offer_example(counts, Act::branch, waste, [&] { return example(Act::branch, taken); });
}

void LaunchCounts::accesses(Worker& worker, const WarpAccess& access) {
  if (access.region->space == Space::constant) return;
  if (is_of_host(access.region) && changes_memory(access.op->access))
    bytes_to_host += Count{count_of(access.lanes)} * access.op->bytes;
  const bool is_shared = access.region->space == Space::shared;
  const Act act = act_of(access.op->access, is_shared);
  if (request_.counts != nullptr && request_.example.act != act) finish_request();
  if (request_.counts == nullptr) {
    request_ = {&sums.at(place_of(*access.op, *worker.path.frame)),
                {act, worker.block->number, worker.warp->number, 0, 0, access.op->bytes},
                is_shared ? access.first : access.first / 128 * 128};
  }
  request_.example.lanes |= access.lanes;
  const auto shift = static_cast<u32>(access.first - request_.base);
  if (access.lanes == all_lanes) {
    for (int lane = 0; lane < warp_size; ++lane)
      request_.offsets[lane] = shift + access.offsets[lane];
  } else {
    for (const int lane : EachLane{access.lanes})
      request_.offsets[lane] = shift + access.offsets[lane];
  }
  block_->warps[worker.warp->number].touched_memory = true;
  block_->touched_global_memory |= !is_shared;
  if (act == Act::atomic) count_atomics(access, place_of(*access.op, *worker.path.frame));
}

void LaunchCounts::count_atomics(const WarpAccess& access, const CodePlace* place) {
  Tally& tally = sums.at(place).tally;
  for (const int lane : EachLane{access.lanes}) {
    if (access.region->space == Space::shared) {
      ++tally.atomics_on_shared;
      note_crowd(++block_->shared_atomics[access.bytes_of(lane)], tally, crowds.shared);
    } else if (to_original_) {
      for_original_.emplace_back(access.bytes_of(lane), place);
    } else {
      count_global_atomic({access.bytes_of(lane), place});
    }
  }
  if (for_original_.size() >= most_held_atomics) hand_in_atomics();
}

void LaunchCounts::count_global_atomic(GlobalAtomic atomic) {
  note_crowd(++global_atomics_[atomic.first], sums.at(atomic.second).tally, crowds.global);
}

void LaunchCounts::hand_in_atomics() {
  if (!for_original_.empty()) to_original_(std::exchange(for_original_, {}));
}

void LaunchCounts::finish_request() {
  if (request_.counts == nullptr) return;
  PlaceCounts& counts = *std::exchange(request_.counts, nullptr);
  Example& example = request_.example;
  const Act act = example.act;
  Traffic cost;
  if (act == Act::atomic) {
    cost = {1, count_of(example.lanes), distinct_addresses(request_.offsets, example.lanes)};
    ++counts.tally.atomic_requests;
    counts.tally.atomic_operations += cost.transfers;
    counts.tally.atomic_addresses += cost.needed;
  } else {
    cost = is_global(act)
               ? counter_.in_global(request_.offsets, example.lanes, example.bytes)
               : counter_.in_shared(request_.offsets, example.lanes, example.bytes, is_load(act));
    counts.tally[act] = counts.tally[act] + cost;
  }
  offer_example(
      counts, act, static_cast<int>(64 * (cost.transfers - cost.needed)) + count_of(example.lanes),
      [&] {
        std::copy(request_.offsets.begin(), request_.offsets.end(), example.offsets.begin());
        example.transfers = static_cast<int>(cost.transfers);
        example.needed = static_cast<int>(cost.needed);
        example.together =
            lanes_together(request_.offsets, example.lanes, example.bytes, is_load(act));
        return example;
      });
}

}  // namespace emulator
