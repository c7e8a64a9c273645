// Counts what the warps of the running launch do.
#pragma once

#include "emulator/execute/worker.hpp"
#include "kernel_counts.hpp"

namespace emulator {

class LaunchCounts {
 public:
  LaunchCounts(KernelCounts& kernel, Crowds& crowds) : kernel_(kernel), crowds_(crowds) {}

  // As a Tool is told.
  void block_enters(Worker& worker, bool is_new);
  void block_ends();
  void block_is_skipped() { kernel_.block_was_skipped(); }
  void executes(const Worker& worker, const Op& op, Lanes lanes);
  void accesses(const Worker& worker, const WarpAccess& access);
  void barrier_opens();
  // Returns its steps.
  Count grid_ends(const Worker& worker, bool was_stopped) {
    return kernel_.launch_ended(*worker.launch, was_stopped);
  }

 private:
  // A branch at which these lanes have parted, and after which they have not yet met again.
  struct Split {
    Tally* tally;
    Lanes lanes;
  };
  struct WarpState {
    Count steps = 0;
    bool touched_memory = false;
    std::vector<Split> splits;  // the oldest first
  };
  using AtomicCounts = std::unordered_map<const char*, Count>;
  struct BlockState {
    std::vector<WarpState> warps;
    AtomicCounts shared_atomics;
    bool touched_global_memory = false;
    Tally* barrier = nullptr;  // that a warp has reached last
  };
  // One instruction's lanes may access several regions, and a Tool is told of each by itself.
  struct Request {
    PlaceCounts* counts = nullptr;
    Example example;
    Address base = 0;
    Offsets offsets{};
  };

  static void blame_idle_lanes(WarpState& warp, Lanes active);
  void count_atomics(const WarpAccess& access, Tally& tally);
  void finish_request();

  KernelCounts& kernel_;
  Crowds& crowds_;
  std::deque<BlockState> blocks_;  // by slot
  BlockState* block_ = nullptr;
  AtomicCounts global_atomics_;
  Request request_;
};

}  // namespace emulator
