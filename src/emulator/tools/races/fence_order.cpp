#include "fence_order.hpp"

#include <array>

namespace emulator {
namespace {

std::array<std::int64_t, 3> keys_for(std::int64_t block, int thread) {
  return {block * 2048 + thread, block * 2048 + 1024 + thread / 32, block * 2048 + 2047};
}

}  // namespace

FenceOrder::Past FenceOrder::add(const Fence& fence, Past seen, Tick now) {
  nodes_.push_back({{seen, 0}, now, fence});
  return static_cast<Past>(nodes_.size() - 1);
}

FenceOrder::Past FenceOrder::join(Past a, Past b, Tick now) {
  if (a < b) std::swap(a, b);
  const Node& newer = nodes_[a];
  if (b == 0 || a == b ||
      (newer.fence.whole_device && (newer.parents[0] == b || newer.parents[1] == b)))
    return a;
  nodes_.push_back({{a, b}, now, {0, -1, 0, 0, 0, true}});
  return static_cast<Past>(nodes_.size() - 1);
}

void FenceOrder::leave_at(Address address, std::int64_t owner, Past past, Tick now) {
  Past& left = at_address_[{address, owner}];
  left = join(left, past, now);
}

FenceOrder::Past FenceOrder::found_at(Address address, std::int64_t owner) const {
  const auto found = at_address_.find({address, owner});
  return found == at_address_.end() ? 0 : found->second;
}

void FenceOrder::visit(Past past) {
  if (past == 0 || nodes_[past].visited_by == searches_) return;
  nodes_[past].visited_by = searches_;
  frontier_.push_back(past);
  std::push_heap(frontier_.begin(), frontier_.end());
}

bool FenceOrder::includes(Past past, std::int64_t asker, std::int64_t block, Stamp access) {
  if (past == 0) return false;
  if (searching_ != std::pair(past, asker)) {
    searching_ = {past, asker};
    ++searches_;
    frontier_.clear();
    decltype(reached_)().swap(reached_);
    visit(past);
  }
  const auto is_reached = [&, keys = keys_for(block, thread_of(access))] {
    return std::any_of(keys.begin(), keys.end(), [&](std::int64_t key) {
      const auto found = reached_.find(key);
      return found != reached_.end() && tick_of(access) < found->second;
    });
  };
  if (is_reached()) return true;
  // A node that is older than the access cannot include it.
  while (!frontier_.empty() && nodes_[frontier_.front()].made > tick_of(access)) {
    std::pop_heap(frontier_.begin(), frontier_.end());
    const Node node = nodes_[frontier_.back()];
    frontier_.pop_back();
    const Fence& fence = node.fence;
    if (!fence.whole_device && fence.block != asker) continue;
    for (const Past parent : node.parents) visit(parent);
    if (fence.thread < 0) continue;
    const auto keys = keys_for(fence.block, fence.thread);
    const std::array<Tick, 3> ticks{fence.of_thread, fence.of_warp, fence.of_block};
    for (std::size_t i = 0; i < keys.size(); ++i)
      reached_[keys[i]] = std::max(reached_[keys[i]], ticks[i]);
    if (fence.block == block && is_reached()) return true;
  }
  return false;
}

}  // namespace emulator
