#include "relay.hpp"

#include <utility>

namespace emulator {
namespace {

// A piece of work holds about 200 KB.
constexpr int most_held = 256;

}  // namespace

void Relay::hand_in(s64 share, std::function<void()> work) {
  std::unique_lock guard(turn_);
  if (is_abandoned_) return;
  auto& own = shares_[share].work;
  own.push_back(std::move(work));
  ++held_;
  do_due_work(guard);
  has_moved_.wait(guard, [&] { return is_abandoned_ || held_ <= most_held || own.empty(); });
}

void Relay::close(s64 share, s64 next_share) {
  std::unique_lock guard(turn_);
  shares_[share].next = next_share;
  do_due_work(guard);
}

void Relay::abandon() {
  const std::lock_guard guard(turn_);
  is_abandoned_ = true;
  has_moved_.notify_all();
}

void Relay::do_due_work(std::unique_lock<std::mutex>& guard) {
  if (is_working_) return;
  is_working_ = true;
  while (!is_abandoned_) {
    Share& due = shares_[due_share_];
    if (due.work.empty()) {
      if (due.next == 0) break;
      shares_.erase(std::exchange(due_share_, due.next));
      continue;
    }
    const std::function<void()> work = std::move(due.work.front());
    due.work.pop_front();
    --held_;
    has_moved_.notify_all();
    guard.unlock();
    work();
    guard.lock();
  }
  is_working_ = false;
}

}  // namespace emulator
