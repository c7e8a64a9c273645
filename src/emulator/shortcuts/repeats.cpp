#include "repeats.hpp"

namespace emulator {
namespace {

constexpr std::size_t most_remembered = 64;

// The host can change its own kinds of memory unseen, and so can the harness.
bool is_watched(const std::pair<const Region*, bool>& use) {
  return use.first->is_on_device() && !use.first->belongs_to_harness;
}

}  // namespace

std::string key_of(const Launch& launch) {
  return key_from(launch.kernel, launch.shape.grid, launch.shape.block, launch.shape.shared_bytes,
                  launch.swaps_starts, launch.sampled_share, launch.stack_bytes) +
         launch.parameters;
}

Repeats::Done* Repeats::find(const std::string& key) {
  const auto found =
      std::find_if(done_.begin(), done_.end(), [&](const Done& one) { return one.key == key; });
  return found == done_.end() ? nullptr : &*found;
}

Repeats::Done* Repeats::note(std::string key, Touched touched) {
  for (const auto& [region, is_written] : touched.regions) {
    if (is_written) region_changed(*region);
  }
  if (touched.must_run_again ||
      !std::all_of(touched.regions.begin(), touched.regions.end(), is_watched))
    return nullptr;
  if (done_.size() == most_remembered) done_.pop_back();
  return &done_.emplace_front(Done{std::move(key), std::move(touched)});
}

Touched Repeats::take_touched() {
  Touched touched{{}, std::exchange(is_unusual_, false)};
  for (const auto& [region, use] : std::exchange(uses_, {})) {
    touched.regions.emplace_back(region, use >= 2);
    touched.must_run_again |= use == 3;
  }
  recent_ = {};
  return touched;
}

// A kernel may free a region that it has used. Such a launch is never repeated.
void Repeats::region_changed(const Region& region) {
  done_.remove_if([&](const Done& one) {
    return std::any_of(one.touched.regions.begin(), one.touched.regions.end(),
                       [&](const auto& use) { return use.first == &region; });
  });
  if (uses_.erase(&region) == 0) return;
  recent_ = {};
  is_unusual_ = true;
}

void Repeats::host_accesses(const HostAccess& access) {
  if (access.region.is_on_device() && changes_memory(access.kind)) region_changed(access.region);
}

void Repeats::accesses(Worker& /*worker*/, const WarpAccess& access) {
  if (access.region->space == Space::shared) return;
  auto& [known, use] = recent_[(access.region->usable.first >> 24) % recent_.size()];
  if (known != access.region) use = &uses_[known = access.region];
  *use |= (access.op->result_count > 0 ? 1 : 0) | (changes_memory(access.op->access) ? 2 : 0);
}

}  // namespace emulator
