#include "waits.hpp"

namespace emulator {

void Waits::kernel_ends() {
  waits_.clear();
  locks_.clear();
  just_awaited_.clear();
  takers_.clear();
  holders_.clear();
}

void Waits::block_ends() {
  waits_.erase(waits_.lower_bound({block_, 0, 0}), waits_.lower_bound({block_ + 1, 0, 0}));
  just_awaited_.erase(just_awaited_.lower_bound({block_, 0}),
                      just_awaited_.lower_bound({block_ + 1, 0}));
  holders_.erase(holders_.lower_bound({block_, 0}), holders_.lower_bound({block_ + 1, 0}));
}

void Waits::waits_for(int thread, Address word, const CodePlace* place) {
  waits_.try_emplace({block_, thread, word}, place);
  just_awaited_[{block_, thread}] = word;
}

Stamp Waits::stores(Stamp store, Address word, std::int64_t owner, u64 old_value, u64 value) {
  const Thread thread{block_, thread_of(store)};
  const auto awaited = just_awaited_.extract(thread);
  const auto last = takers_.find({word, owner});
  const bool is_known = last != takers_.end();
  if (is_known && last->second.thread == thread && value == last->second.free_value) {
    last->second.has_released = true;
    return 0;
  }
  if (awaited.empty() || awaited.mapped() != word || value == old_value) return 0;
  const Stamp other = is_known && last->second.has_released && last->second.free_value == old_value
                          ? last->second.store
                          : 0;
  takers_[{word, owner}] = {thread, store, old_value, false};
  return other;
}

const CodePlace* Waits::place_of_a_wait(int thread) const {
  for (const int first : {thread, 0}) {
    const auto found = waits_.lower_bound({block_, first, 0});
    if (found != waits_.end() && std::get<0>(found->first) == block_) return found->second;
  }
  return nullptr;
}

void Waits::takes_lock(int thread, Address word, bool is_shared, const CodePlace* place) {
  const Thread taker{block_, thread};
  Lock& lock = locks_[{word, is_shared ? block_ : -1}];
  if (lock.holder != taker) {
    for (Site* site :
         lock.holder.first == block_ ? lock.before_any_fence : lock.before_device_fence)
      site->unfenced_lock = lock.place;
    holders_.erase(lock.holder);
  }
  lock = {taker, place};
  holders_[taker] = &lock;
}

// The second fence is the one before the release.
void Waits::fences(int thread, Scope scope) {
  goes_on(thread);
  const auto found = holders_.find({block_, thread});
  if (found == holders_.end()) return;
  if (scope != Scope::block || found->second->has_block_fence) {
    holders_.erase(found);
  } else {
    found->second->has_block_fence = true;
  }
}

void Waits::accesses(int thread, Site& site) {
  const auto found = holders_.find({block_, thread});
  if (found == holders_.end()) return;
  Lock& lock = *found->second;
  lock.before_device_fence.insert(&site);
  if (!lock.has_block_fence) lock.before_any_fence.insert(&site);
}

}  // namespace emulator
