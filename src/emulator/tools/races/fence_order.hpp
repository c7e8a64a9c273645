// The order that fences and atomics make within one kernel. A fence wraps up what its thread has
// done and seen. A volatile or atomic store after it leaves that at its address, for whoever looks
// there.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "shadow.hpp"

namespace emulator {

class FenceOrder {
 public:
  // A set of accesses, as a node in a graph that only grows. 0 is the empty set.
  using Past = std::uint32_t;

  // The accesses before each tick.
  struct Fence {
    std::int64_t block;
    int thread;
    Tick of_thread, of_warp, of_block;
  };

  Past add(const Fence& fence, Past seen, Tick now);
  Past join(Past a, Past b, Tick now);

  // `block` is the only block that can find it there, or -1 for all blocks.
  void leave_at(Address address, std::int64_t block, Past past, Tick now);
  Past found_at(Address address, std::int64_t block) const;

  // Whether `past` has this access of this block. Each of the two searches goes on where its last
  // one from the same node stopped.
  bool includes(int search, Past past, std::int64_t block, Stamp access);

  bool empty() const { return nodes_.size() == 1; }

 private:
  struct Node {
    Past parents[2];
    Tick made;
    const Fence* fence;  // none for a join
    std::array<std::uint32_t, 3> visited_by = {};
  };
  struct Search {
    Past start = 0;
    std::uint32_t number = 0;
    std::vector<Past> frontier = {};                      // a heap, with the newest on top
    std::unordered_map<std::int64_t, Tick> reached = {};  // for a thread, a warp or a block
  };

  Search& search_from(int search, Past start);
  void visit(int search, Past past);
  Node take_newest(int search);
  bool is_surely_part(Past part, Past whole, int depth);

  std::deque<Fence> fences_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::map<std::pair<Address, std::int64_t>, Past> at_address_;
  std::array<Search, 3> searches_;  // the last is for is_surely_part()
};

}  // namespace emulator
