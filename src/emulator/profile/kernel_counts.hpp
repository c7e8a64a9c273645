// A kernel's counts, kept for each place in its code until they are asked for by line.
#pragma once

#include <deque>
#include <unordered_map>

#include "../faults/sources.hpp"
#include "../warps/grid.hpp"
#include "emulator/profile.hpp"

namespace emulator {

// A return address, and those of the calls around it. The first that is the user's gives the line.
using CallPath = std::array<const void*, 8>;

// What a place did in the first round of its loop, in the second, or in all later ones.
struct RoundCounts {
  Tally tally;
  Example example;
  int example_waste = -1;
  // Stays false for an access for which a register can always stand in.
  bool reaches_memory = false;
};

struct CodePlace {
  CallPath path;
  Act act;
  int bytes;  // of one request's lane
  std::array<RoundCounts, 3> by_round{};
};

class KernelCounts {
 public:
  explicit KernelCounts(const char* name) { sums_.name = name; }

  CodePlace& place(const CallPath& path, Act act, int bytes);
  void note_shared_variable(const Region& variable) { shared_[&variable] = variable.usable.bytes; }
  void note_barrier(const char* file, int line) { ++barriers_[{file, line}]; }
  void note_approximation() { sums_.is_approximate = true; }

  // For each warp of a block, then for the block, and after all blocks for the launch.
  void warp_ended(Count steps, bool touched_memory);
  void block_ended();
  // Returns its steps.
  Count launch_ended(const Launch& launch);

  Tally total() const;
  void add_addresses_to(std::vector<const void*>& addresses) const;
  KernelProfile by_line(std::map<std::string, std::string>& sources) const;

 private:
  struct LaunchSteps {
    Count all = 0, busiest_warp = 0, busiest_block = 0, this_block = 0;
  };

  KernelProfile sums_;
  LaunchSteps steps_;
  std::deque<CodePlace> places_;
  std::unordered_map<std::uint64_t, CodePlace*> places_by_key_;
  std::map<std::pair<const char*, int>, Count> barriers_;
  std::map<const Region*, std::size_t> shared_;
};

inline std::uint64_t mixed(std::uint64_t number) {
  number = (number ^ number >> 31) * 0x9E3779B97F4A7C15;
  return number ^ number >> 29;
}
inline std::uint64_t number_of(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

// Also keeps the file's text in `sources`.
SourceLine source_line(const Line& line, std::map<std::string, std::string>& sources);

}  // namespace emulator
