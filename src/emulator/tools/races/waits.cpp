#include "waits.hpp"

#include <utility>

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

// `owner` tells the blocks' shared memories apart.
Stamp Waits::stores_after_wait(Stamp store, Address word, u64 state, std::int64_t owner) {
  const auto awaited = just_awaited_.extract({block_, thread_of(store)});
  return awaited.empty() || awaited.mapped() != word
             ? 0
             : std::exchange(takers_[{word, owner, state}], store);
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
