// Counts what the warps of the running launch do.
#pragma once

#include "emulator/execute/worker.hpp"
#include "kernel_counts.hpp"

namespace emulator {

// Ordinary host memory has no region.
inline bool is_of_host(const Region* region) {
  return region == nullptr || region->space == Space::pinned;
}

class LaunchCounts final : public Tool {
 public:
  explicit LaunchCounts(const Kernel& kernel) : kernel(kernel), sums(kernel) {}

  std::unique_ptr<Tool> new_twin(const TwinSetting& setting) override;
  void learn_from(Tool& twin) override;

  void block_enters(Worker& worker, bool is_new) override;
  void block_ends(Worker& worker) override;
  void block_is_skipped(Worker& /*worker*/) override { sums.block_was_skipped(); }
  void executes(Worker& worker, const Op& op, Lanes lanes) override;
  void accesses(Worker& worker, const WarpAccess& access) override;
  void barrier_opens(Worker& worker) override;
  void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) override { hand_in_atomics(); }

  const Kernel& kernel;
  KernelCounts sums;
  Crowds crowds;
  Count bytes_to_host = 0;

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
  using GlobalAtomic = std::pair<const char*, const CodePlace*>;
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
  void count_atomics(const WarpAccess& access, const CodePlace* place);
  void count_global_atomic(GlobalAtomic atomic);
  void hand_in_atomics();
  void finish_request();

  std::deque<BlockState> blocks_;  // by slot
  BlockState* block_ = nullptr;
  AtomicCounts global_atomics_;
  // A twin leaves its global atomics to its original, which counts them over the whole launch.
  std::function<void(std::vector<GlobalAtomic>)> to_original_;
  std::vector<GlobalAtomic> for_original_;
  Request request_;
  RequestCounter counter_;
};

}  // namespace emulator
