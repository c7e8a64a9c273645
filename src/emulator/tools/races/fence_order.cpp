#include "fence_order.hpp"

namespace emulator {
namespace {

std::array<std::int64_t, 3> keys_for(std::int64_t block, int thread) {
  return {block * 2048 + thread, block * 2048 + 1024 + thread / 32, block * 2048 + 2047};
}

}  // namespace

FenceOrder::Past FenceOrder::add(const Fence& fence, Past seen, Tick now) {
  nodes_.push_back({{seen, 0}, now, &fences_.emplace_back(fence)});
  return static_cast<Past>(nodes_.size() - 1);
}

FenceOrder::Past FenceOrder::join(Past a, Past b, Tick now) {
  if (a < b) std::swap(a, b);
  if (b == 0 || a == b || nodes_[a].parents[0] == b || nodes_[a].parents[1] == b) return a;
  if (is_surely_part(b, a, 3)) return a;
  if (nodes_.back().parents[0] != a || nodes_.back().parents[1] != b)
    nodes_.push_back({{a, b}, now, nullptr});
  return static_cast<Past>(nodes_.size() - 1);
}

void FenceOrder::leave_at(Address address, std::int64_t block, Past past, Tick now) {
  if (past == 0) return;
  Past& left = at_address_[{address, block}];
  left = join(left, past, now);
}

FenceOrder::Past FenceOrder::found_at(Address address, std::int64_t block) const {
  const auto found = at_address_.find({address, block});
  return found == at_address_.end() ? 0 : found->second;
}

void FenceOrder::visit(int search, Past past) {
  Search& state = searches_[search];
  if (past == 0 || nodes_[past].visited_by[search] == state.number) return;
  nodes_[past].visited_by[search] = state.number;
  state.frontier.push_back(past);
  std::push_heap(state.frontier.begin(), state.frontier.end());
}

FenceOrder::Search& FenceOrder::search_from(int search, Past start) {
  Search& state = searches_[search];
  if (state.start == start) return state;
  state.start = start;
  ++state.number;
  state.frontier.clear();
  if (!state.reached.empty()) state.reached = {};
  visit(search, start);
  return state;
}

FenceOrder::Node FenceOrder::take_newest(int search) {
  std::vector<Past>& frontier = searches_[search].frontier;
  std::pop_heap(frontier.begin(), frontier.end());
  const Node node = nodes_[frontier.back()];
  frontier.pop_back();
  for (const Past parent : node.parents) visit(search, parent);
  return node;
}

// After a barrier that is made of atomics, each thread finds a node that has all which the thread
// knew before. If the threads then share that node, they share its searches too. This search is
// short, but it goes on when the next thread asks.
bool FenceOrder::is_surely_part(Past part, Past whole, int depth) {
  const Search& state = search_from(2, whole);
  for (int step = 0; step < 32 && !state.frontier.empty() && state.frontier.front() > part; ++step)
    take_newest(2);
  const Node& node = nodes_[part];
  return node.visited_by[2] == state.number ||
         (depth > 0 && node.fence == nullptr && is_surely_part(node.parents[0], whole, depth - 1) &&
          is_surely_part(node.parents[1], whole, depth - 1));
}

bool FenceOrder::includes(int search, Past past, std::int64_t block, Stamp access) {
  if (past == 0) return false;
  Search& state = search_from(search, past);
  const auto is_reached = [&, keys = keys_for(block, thread_of(access))] {
    return std::any_of(keys.begin(), keys.end(), [&](std::int64_t key) {
      const auto found = state.reached.find(key);
      return found != state.reached.end() && tick_of(access) < found->second;
    });
  };
  if (is_reached()) return true;
  // A node that is older than the access cannot include it.
  while (!state.frontier.empty() && nodes_[state.frontier.front()].made > tick_of(access)) {
    const Node node = take_newest(search);
    if (node.fence == nullptr) continue;
    const Fence& fence = *node.fence;
    const auto keys = keys_for(fence.block, fence.thread);
    const std::array<Tick, 3> ticks{fence.of_thread, fence.of_warp, fence.of_block};
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (i == 1 && fence.of_warp <= fence.of_block) continue;
      Tick& reached = state.reached[keys[i]];
      reached = std::max(reached, ticks[i]);
    }
    if (fence.block == block && is_reached()) return true;
  }
  return false;
}

}  // namespace emulator
