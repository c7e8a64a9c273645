#include "launch_trace.hpp"

namespace emulator {
namespace {

// These bound the memory for traces to a few hundred MB.
constexpr std::size_t most_events_in_block = 1 << 22;
constexpr std::size_t most_events_in_warp = 1 << 20;
constexpr std::size_t widest_access = 16;

Act act_of(const Access& access, bool is_shared) {
  if (access.kind >= Access::atomic_update) return Act::atomic;
  if (access.kind >= Access::write) return is_shared ? Act::shared_store : Act::global_store;
  return is_shared ? Act::shared_load : Act::global_load;
}

}  // namespace

void LaunchTrace::note_elements(const volatile void* array, Elements elements) {
  if (in_kernel() && (running.block->number != 0 || running.thread->number != 0)) return;
  if (const Region* region = device().regions.around(array))
    (in_kernel() ? arrays_ : variables_)[region] = elements;
}

// A struct goes in pieces. One that is reached through a cast is taken to be a vector.
int LaunchTrace::piece_bytes(const Access& access, const Region& region) const {
  std::size_t bytes = std::min(access.bytes & -access.bytes, widest_access);
  const auto& known = region.origin == Origin::variable ? variables_ : arrays_;
  const auto elements = known.find(&region);
  if (elements != known.end() && access.kind < Access::atomic_update &&
      access.bytes <= elements->second.bytes)
    bytes = std::min(bytes, elements->second.alignment);
  return static_cast<int>(bytes);
}

void LaunchTrace::start(KernelCounts& counts) {
  counts_ = &counts;
  arrays_.clear();
}

Count LaunchTrace::end() {
  if (running.is_stopped || running.stops_after_block) blocks_.clear();  // some are half done
  global_atomics_ = AtomicCounts();
  return counts_->launch_ended(*running.launch);
}

void LaunchTrace::block_enters(bool is_new) {
  const auto slot = static_cast<std::size_t>(running.block->slot);
  if (slot >= blocks_.size()) blocks_.resize(slot + 1);
  BlockTrace& block = blocks_[slot];
  warp_count_ = static_cast<int>((running.block->threads.size() + 31) / 32);
  most_events_ = std::min(most_events_in_block / warp_count_, most_events_in_warp);
  if (block.warps.size() < static_cast<std::size_t>(warp_count_)) block.warps.resize(warp_count_);
  warps_ = block.warps.data();
  if (!is_new) return;
  for (int i = 0; i < warp_count_; ++i) warps_[i].restart();
  block.shared_atomics.clear();
}

void LaunchTrace::count_warps() {
  for (int i = 0; i < warp_count_; ++i) warps_[i].count(running.block->number, i);
}

void LaunchTrace::block_ended() {
  count_warps();
  for (int i = 0; i < warp_count_; ++i)
    counts_->warp_ended(warps_[i].steps(), warps_[i].touched_memory());
  counts_->block_ended();
}

void LaunchTrace::block_synchronized() {
  counts_->note_barrier(running.block->barrier.file, running.block->barrier.line);
  count_warps();
  for (int i = 0; i < warp_count_; ++i) warp_synchronized(i);
}

void LaunchTrace::warp_synchronized(int warp) {
  for (Lane& lane : warps_[warp].lanes) lane.forget_values();
}

void LaunchTrace::choose(const void* code, int label) {
  WarpEvent& event = branch_event(code);
  if (event.taken == 0) event.detail = label;
  event.taken |= static_cast<unsigned>(event.detail == label) << lane_number();
}

// The lane that finds the trace too long waits while the others come to the same round, or as far
// as they can. Those that go elsewhere will later have company that is already counted.
void LaunchTrace::meet(const void* code) {
  WarpTrace& own = warp();
  const std::uint64_t key = lane().context + number_of(code);
  if (own.meeting == 0) own.meeting = key;
  if (own.meeting != key && own.size() < 2 * most_events_) return;
  own.lanes_at_meeting += own.meeting == key;
  const Count before = own.times_counted();
  let_others_run();
  if (own.times_counted() != before) return;
  const int number = running.thread->warp();
  const std::size_t lanes = std::min(32UL, running.block->threads.size() - 32UL * number);
  if (own.lanes_at_meeting < lanes) counts_->note_approximation();
  own.count(running.block->number, number);
}

void LaunchTrace::describe_access(WarpEvent& event, const Access& access) {
  const Region* region = device().regions.around(access.address);
  if (region == nullptr || region->space == Space::constant) return;
  event.is_shared = region->space == Space::shared;
  if (event.is_shared && region->origin == Origin::variable) counts_->note_shared_variable(*region);
  event.place = &counts_->place(lane().path_to(access.code), act_of(access, event.is_shared),
                                piece_bytes(access, *region));
  warp().add_request(event, region->usable.first);
}

void LaunchTrace::note_atomic(const WarpEvent& event, const char* address) {
  AtomicCounts& counts =
      event.is_shared ? blocks_[running.block->slot].shared_atomics : global_atomics_;
  Count& most = event.place->by_round[event.round].tally.most_on_one_address;
  Count& crowd = event.is_shared ? crowds_.shared : crowds_.global;
  const Count here = ++counts[address];
  most = std::max(most, here);
  crowd = std::max(crowd, here);
}

void LaunchTrace::accessed(const Access& access) {
  WarpTrace& own = warp();
  Lane& thread = lane();
  // A copy's load and store have one place in the code.
  std::uint64_t key = thread.context + number_of(access.code) + (std::uint64_t{access.kind} << 56);
  for (Access rest = access; rest.address < access.address + access.bytes; key = mixed(key)) {
    WarpEvent& event =
        own.join(lane_number(), key, [&](WarpEvent& fresh) { describe_access(fresh, rest); });
    if (event.place == nullptr) return;
    WarpTrace::Request& request = own.request_of(event);
    request.offsets[lane_number()] = number_of(rest.address) - number_of(request.base);

    HeldValues& values = event.is_shared ? thread.shared_values : thread.global_values;
    bool& reaches_memory = event.place->by_round[event.round].reaches_memory;
    const int bytes = event.place->bytes;
    if (access.kind == Access::write) {
      reaches_memory |= !values.store(rest.address, bytes, thread.depth, event.place);
    } else if (access.kind != Access::read) {
      reaches_memory = true;
      values.forget();
      if (access.kind >= Access::atomic_update) return note_atomic(event, access.address);
    } else if (reaches_memory) {
      values.load_from_memory(rest.address, bytes, thread.depth);
    } else {
      reaches_memory = !values.load(rest.address, bytes, thread.depth);
    }
    rest.address += bytes;
  }
}

}  // namespace emulator
