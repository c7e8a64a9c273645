#include "warp_trace.hpp"

#include <utility>

namespace emulator {
namespace {

int lanes_in(unsigned mask) { return __builtin_popcount(mask); }
bool is_split(const WarpEvent& event) { return event.taken != 0 && event.taken != event.lanes; }
bool has_idled(const WarpEvent& branch, const WarpEvent& later) {
  return is_split(branch) && (branch.lanes & ~later.lanes) != 0;
}

}  // namespace

void WarpTrace::restart() {
  for (Lane& lane : lanes) lane.restart();
  steps_ = 0;
  touched_memory_ = false;
}

WarpTrace::Slot& WarpTrace::slot_of(std::uint64_t key) {
  for (std::uint64_t at = mixed(key);; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.first < 0 || events_[slot.first].key == key) return slot;
  }
}

void WarpTrace::grow_slots() {
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
    if (slot.first >= 0) slot_of(events_[slot.first].key) = slot;
  }
}

int WarpTrace::find_or_add(std::uint64_t key, unsigned bit, const Lane& lane) {
  if (2 * events_.size() >= slots_.size()) grow_slots();
  Slot& slot = slot_of(key);
  if (slot.first >= 0 && (events_[slot.last].lanes & bit) == 0) {
    int at = slot.first;
    while ((events_[at].lanes & bit) != 0) at = events_[at].again;
    return at;
  }
  (slot.first < 0 ? slot.first : events_[slot.last].again) = size_;
  slot.last = size_;
  events_.push_back({key, nullptr, 0, 0, 0, lane.round, false, lane.last_branch, -1});
  return size_++;
}

void WarpTrace::add_request(WarpEvent& event, const char* array) {
  event.detail = static_cast<int>(requests_.size());
  requests_.push_back({array - number_of(array) % 128, {}});
}

// Idle lanes are put down to the branches that sent them elsewhere.
void WarpTrace::count_step(const WarpEvent& event, Tally& tally) {
  ++steps_;
  ++tally.steps;
  tally.active_lanes += lanes_in(event.lanes);
  tally.branches += event.place->act == Act::branch;
  tally.splits += is_split(event);
  for (const WarpEvent* later = &event; later->cause >= 0; later = &events_[later->cause]) {
    const WarpEvent& branch = events_[later->cause];
    branch.place->by_round[0].tally.idled_lanes += lanes_in(branch.lanes & ~later->lanes);
  }
}

Traffic WarpTrace::count_access(const WarpEvent& event, Tally& tally) {
  const Act act = event.place->act;
  const Offsets& offsets = request_of(event).offsets;
  touched_memory_ = true;
  if (act == Act::atomic) {
    const int addresses = distinct_addresses(offsets, event.lanes);
    ++tally.atomic_requests;
    tally.atomic_operations += lanes_in(event.lanes);
    tally.atomics_on_shared += event.is_shared ? lanes_in(event.lanes) : 0;
    tally.atomic_addresses += addresses;
    return {1, lanes_in(event.lanes), addresses};
  }
  const Traffic cost = is_global(act)
                           ? global_request(offsets, event.lanes, event.place->bytes)
                           : shared_request(offsets, event.lanes, event.place->bytes, is_load(act));
  tally[act] = tally[act] + cost;
  return cost;
}

void WarpTrace::count(Count block, int warp) {
  for (WarpEvent& event : events_) {
    if (event.place == nullptr) continue;
    const Act act = event.place->act;
    RoundCounts& counts = event.place->by_round[event.round];
    Traffic cost;
    int waste = 32 - lanes_in(event.lanes);
    if (act <= Act::atomic) {
      cost = count_access(event, counts.tally);
      waste = static_cast<int>(64 * (cost.transfers - cost.needed)) + lanes_in(event.lanes);
    } else {
      while (event.cause >= 0 && !has_idled(events_[event.cause], event))
        event.cause = events_[event.cause].cause;
      count_step(event, counts.tally);
      if (act == Act::branch && is_split(event))
        waste = 32 + std::min(lanes_in(event.taken), lanes_in(event.lanes & ~event.taken));
    }
    if (waste <= counts.example_waste) continue;
    counts.example_waste = waste;
    counts.example = {act,
                      block,
                      warp,
                      event.lanes,
                      event.taken,
                      event.place->bytes,
                      {},
                      static_cast<int>(cost.transfers),
                      static_cast<int>(cost.needed)};
    if (act > Act::atomic) continue;
    const Offsets& offsets = request_of(event).offsets;
    std::copy(offsets.begin(), offsets.end(), counts.example.offsets.begin());
    counts.example.together =
        lanes_together(offsets, event.lanes, event.place->bytes, is_load(act));
  }
  // The table stays as large as this trace needed, since the next is probably alike.
  std::size_t slots = least_slots;
  while (slots <= 2 * events_.size()) slots *= 2;
  slots_.assign(slots, {});
  events_.clear();
  requests_.clear();
  size_ = 0;
  ++times_counted_;
  meeting = 0;
  lanes_at_meeting = 0;
  for (Lane& lane : lanes) {
    lane.next_event = 0;
    lane.last_branch = -1;
  }
}

}  // namespace emulator
