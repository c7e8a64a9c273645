// A kernel's counts, kept for each place in its code until they are asked for by line.
#pragma once

#include <unordered_map>

#include "emulator/execute/launch.hpp"
#include "profile.hpp"

namespace emulator {

struct PlaceCounts {
  Tally tally;
  // For each Act, the first of its most wasteful cases.
  std::array<Example, act_names.size()> examples{};
  std::array<int, act_names.size()> waste_of_example{};  // 0 if there is no example
};

class KernelCounts {
 public:
  explicit KernelCounts(const Kernel& kernel);

  PlaceCounts& at(const CodePlace* place) {
    auto& [known, counts] = recent_[address_of(place) / sizeof(CodePlace) % recent_.size()];
    if (counts == nullptr || place != known) counts = &places_[known = place];
    return *counts;
  }

  // For each warp of a block, then for the block, and after all blocks for the launch. That is
  // for the counts of one launch.
  void warp_ended(Count steps, bool touched_memory);
  void block_ended(bool touched_global_memory);
  void block_was_skipped() { ++steps_.skipped_blocks; }
  // Returns its steps.
  Count launch_ended(const Launch& launch, bool was_stopped);

  // The counts of later launches of the same kernel.
  void add(const KernelCounts& other);
  // The counts of other blocks of the same launch, before that has ended.
  void add_blocks(const KernelCounts& other);

  Tally total() const;
  KernelProfile by_line(std::map<std::string, std::string>& sources) const;

 private:
  struct LaunchSteps {
    Count all = 0, busiest_warp = 0, busiest_block = 0, this_block = 0, skipped_blocks = 0;
  };

  void add_places(const KernelCounts& other, bool is_same_launch);

  KernelProfile sums_;
  LaunchSteps steps_;
  std::unordered_map<const CodePlace*, PlaceCounts> places_;
  std::array<std::pair<const CodePlace*, PlaceCounts*>, 256> recent_{};
};

// Also keeps the file's text in `sources`.
SourceLine source_line(const Line& line, std::map<std::string, std::string>& sources);

}  // namespace emulator
