// What a program that was built for a profile has counted. docs/profile.md defines the words.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "emulator/hardware/estimate.hpp"
#include "emulator/hardware/requests.hpp"

namespace emulator {

// What a warp does. The first four have their Traffic.
enum class Act { global_load, global_store, shared_load, shared_store, atomic, branch, step };
constexpr std::array<Act, 4> memory_acts{Act::global_load, Act::global_store, Act::shared_load,
                                         Act::shared_store};
constexpr std::array<const char*, 7> act_names{"global_loads",  "global_stores", "shared_loads",
                                               "shared_stores", "atomics",       "branches",
                                               "steps"};
constexpr const char* name_of(Act act) { return act_names[static_cast<int>(act)]; }
constexpr bool is_global(Act act) { return act < Act::shared_load; }
constexpr bool is_load(Act act) { return act == Act::global_load || act == Act::shared_load; }

struct Tally {
  std::array<Traffic, 4> traffic;
  Count atomic_requests = 0;
  Count atomic_operations = 0;
  Count atomics_on_shared = 0;  // of those operations
  Count atomic_addresses = 0;   // distinct within each request
  Count most_on_one_address = 0;
  Count barriers = 0;
  Count steps = 0;
  Count active_lanes = 0;  // summed over the steps
  Count branches = 0;
  Count splits = 0;
  Count idled_lanes = 0;  // that these splits left idle, summed over the steps

  Traffic& operator[](Act act) { return traffic[static_cast<int>(act)]; }
  const Traffic& operator[](Act act) const { return traffic[static_cast<int>(act)]; }
  Tally& operator+=(const Tally& other);
};

// Where the JSON has a count.
struct CountName {
  const char* group;
  const char* name;
  bool is_maximum = false;
};

// Calls `visit` with each count's name, and that count of every tally.
template <typename Visit, typename... Tallies>
void for_each_count(const Visit& visit, Tallies&... tally) {
  for (const Act act : memory_acts) {
    const char* group = name_of(act);
    const bool global = is_global(act);
    visit({group, "requests"}, tally[act].requests...);
    visit({group, global ? "sectors" : "wavefronts"}, tally[act].transfers...);
    visit({group, global ? "sectors_needed" : "wavefronts_needed"}, tally[act].needed...);
    visit({group, "bytes"}, tally[act].bytes...);
    visit({group, global ? "most_sectors" : "worst_conflict", true}, tally[act].worst...);
  }
  visit({"atomics", "requests"}, tally.atomic_requests...);
  visit({"atomics", "operations"}, tally.atomic_operations...);
  visit({"atomics", "on_shared_memory"}, tally.atomics_on_shared...);
  visit({"atomics", "addresses"}, tally.atomic_addresses...);
  visit({"atomics", "most_on_one_address", true}, tally.most_on_one_address...);
  visit({"barriers", "passed"}, tally.barriers...);
  visit({"divergence", "steps"}, tally.steps...);
  visit({"divergence", "active_lanes"}, tally.active_lanes...);
  visit({"divergence", "branches"}, tally.branches...);
  visit({"divergence", "splits"}, tally.splits...);
  visit({"divergence", "idled_lanes"}, tally.idled_lanes...);
}

inline Tally& Tally::operator+=(const Tally& other) {
  const auto add = [](const CountName& name, Count& own, Count more) {
    own = name.is_maximum ? std::max(own, more) : own + more;
  };
  for_each_count(add, *this, other);
  return *this;
}

// One act of one warp: the first of the most wasteful on its line.
struct Example {
  Act act = Act::step;
  Count block = 0;
  int warp = 0;
  unsigned lanes = 0;             // a bit for each that is active
  unsigned taken = 0;             // at a branch
  int bytes = 0;                  // for each lane
  std::array<int, 32> offsets{};  // in bytes, from a multiple of 128 at or before the array
  int transfers = 0;
  int needed = 0;
  int together = 32;  // lanes that share wavefronts

  bool has(int lane) const { return (lanes >> lane & 1) != 0; }
};

struct SourceLine {
  std::string file;  // empty if the code is a library's
  int number = 0;

  bool operator==(const SourceLine& other) const {
    return file == other.file && number == other.number;
  }
};

struct LineProfile {
  SourceLine line;
  Tally tally;
  std::vector<Example> examples;  // one for each Act, in their order
};

struct LaunchShape {
  int block_size = 0;
  Count shared_bytes = 0;
  Count blocks = 0;  // of all launches in this shape
};

// Each is summed over the launches.
struct Balance {
  Count busiest_steps = 0;
  double mean_steps = 0;
};

struct KernelProfile {
  std::string name;
  std::string template_arguments;  // as in <float, 256>
  Count launches = 0;
  Count blocks = 0;
  Count threads = 0;
  Count warps = 0;
  Count idle_warps = 0;  // that touched no memory
  Balance warp_balance;
  Balance block_balance;
  std::vector<LaunchShape> shapes;
  bool was_stopped = false;  // by a fault or an assert
  Tally tally;
  std::vector<LineProfile> lines;  // in the order of the source
  Count idle_blocks = 0;           // that touched no global memory
  // Of a thread, as the assembler tells them. The spills are those in the code.
  int registers = 0;
  Count spill_bytes = 0;
  Count local_bytes = 0;
  Count skipped_blocks = 0;      // by a sample. The counts of the others are scaled up for them
  KernelEstimate estimate = {};  // which another tool makes
};

// A kernel, a copy, or a wait of the host.
struct QueuedWork {
  enum class Kind { kernel, copy_in, copy_out, other, host_wait };
  Kind kind = Kind::other;
  std::string name;
  SourceLine line;
  int stream = 0;          // 0 is the default stream; the others are numbered as they are used
  std::vector<int> after;  // the nearest that it must follow, by their places in the list
};

struct Overlap {
  Count operations = 0;
  Count streams = 0;
  Count longest_chain = 0;
  double share = 0;  // of the work that is not on the heaviest chain
  Count copied_bytes = 0;
  Count bytes_beside_kernels = 0;  // in copies that some kernel neither follows nor precedes
  std::vector<QueuedWork> drawn;   // the first of the first streams
};

struct Profile {
  std::vector<KernelProfile> kernels;  // in the order of their first runs
  Overlap overlap;
  std::map<std::string, std::string> sources;  // of the files that have lines above
  // What copies and kernels have put into host memory, and what the host has read of managed
  // memory.
  Count bytes_to_host = 0;
  // The estimate of the whole run, and of its kernels and copies on the timeline.
  PerLimit path_us = {};
  double summed_us = 0;
  double busy_us = 0;
  double pageable_us = 0;  // in copies of pageable memory, outside the default stream
  double routines_us = 0;  // in cuBLAS, cuSPARSE and cuRAND
};

// The tool that counts joins the others. A second call does nothing.
void start_profile();
// Of all that has run.
Profile make_profile();
// The sum over all kernels, which is quicker.
Tally tally_so_far();

// The most atomics on one address: of global memory in a launch, and of shared memory in a block.
struct Crowds {
  Count global = 0;
  Count shared = 0;
};
// Since the call before. Unlike a sum, a maximum cannot be had by subtracting an earlier tally.
Crowds take_crowds();

}  // namespace emulator
