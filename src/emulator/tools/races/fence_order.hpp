// The order that fences and atomics make within one kernel. A fence wraps up what its thread has
// done and seen. An atomic store after it leaves that at its address, for whoever looks there.
#pragma once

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
    bool whole_device;  // otherwise only its own block may rely on it
  };

  Past add(const Fence& fence, Past seen, Tick now);
  Past join(Past a, Past b, Tick now);

  // `owner` tells the blocks' shared memories apart, and is -1 for other memory.
  void leave_at(Address address, std::int64_t owner, Past past, Tick now);
  Past found_at(Address address, std::int64_t owner) const;

  // Whether a thread of block `asker` that has seen `past` follows this access.
  bool includes(Past past, std::int64_t asker, std::int64_t block, Stamp access);

  bool empty() const { return nodes_.size() == 1; }

 private:
  struct Node {
    Past parents[2];
    Tick made;
    Fence fence;  // a join has thread -1
    std::uint32_t visited_by = 0;
  };

  void visit(Past past);

  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::map<std::pair<Address, std::int64_t>, Past> at_address_;

  // A search goes on where the last one from the same node stopped.
  std::pair<Past, std::int64_t> searching_ = {};
  std::uint32_t searches_ = 0;
  std::vector<Past> frontier_;                      // a heap, with the newest on top
  std::unordered_map<std::int64_t, Tick> reached_;  // for a thread, a warp or a block
};

}  // namespace emulator
