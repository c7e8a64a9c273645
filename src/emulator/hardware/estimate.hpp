// What the model says of a kernel, and of a run. docs/estimates.md explains the model.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "card.hpp"

namespace emulator {

// What can keep a run from being faster. The first seven are the limits of a kernel's blocks.
enum class Limit { blocks, dram, l2, l1, issue, latency, atomics, launches, copies };
constexpr std::size_t kernel_limits = 7;
constexpr std::array<const char*, 9> limit_names{"blocks",  "dram",    "l2",       "l1",    "issue",
                                                 "latency", "atomics", "launches", "copies"};
constexpr const char* name_of(Limit limit) { return limit_names[static_cast<int>(limit)]; }
// As in "limited by DRAM".
constexpr const char* in_words(Limit limit) {
  return std::array{"starting blocks",
                    "DRAM",
                    "L2",
                    "L1 and shared memory",
                    "instruction issue",
                    "latency",
                    "atomics",
                    "launches",
                    "copies"}[static_cast<int>(limit)];
}

// Microseconds for each limit.
struct PerLimit {
  std::array<double, limit_names.size()> each{};

  double& operator[](Limit limit) { return each[static_cast<int>(limit)]; }
  double operator[](Limit limit) const { return each[static_cast<int>(limit)]; }
  PerLimit& operator+=(const PerLimit& other) {
    for (std::size_t i = 0; i < each.size(); ++i) each[i] += other.each[i];
    return *this;
  }
  double sum() const {
    double all = 0;
    for (const double one : each) all += one;
    return all;
  }
  Limit largest() const {
    return static_cast<Limit>(std::max_element(each.begin(), each.end()) - each.begin());
  }
};

// What every kernel takes, whatever its blocks do. A cold start has to fetch its code too.
constexpr double kernel_start_us = 2.2;

// The parts of a GPU work side by side, so a kernel takes a little longer than its slowest part
// alone would. This is the 4-norm of the kernel's limits, without the start.
inline double combined_us(const PerLimit& alone) {
  double sum = 0;
  for (std::size_t i = 0; i < kernel_limits; ++i) {
    const double square = alone.each[i] * alone.each[i];
    sum += square * square;
  }
  return std::sqrt(std::sqrt(sum));
}

// Reads are in sectors.
struct CacheCounts {
  double l1_reads = 0, l1_hits = 0;
  double l2_reads = 0, l2_hits = 0;
  double dram_bytes = 0;      // with those that wait in L2 to be written when the kernel ends
  double asked_bytes = 0;     // in the sectors of all requests to global memory
  double distinct_bytes = 0;  // the same, if a launch counts each sector once
};
constexpr std::array<std::pair<const char*, double CacheCounts::*>, 7> named_cache_counts{{
    {"l1_reads", &CacheCounts::l1_reads},
    {"l1_hits", &CacheCounts::l1_hits},
    {"l2_reads", &CacheCounts::l2_reads},
    {"l2_hits", &CacheCounts::l2_hits},
    {"dram_bytes", &CacheCounts::dram_bytes},
    {"asked_bytes", &CacheCounts::asked_bytes},
    {"distinct_bytes", &CacheCounts::distinct_bytes},
}};

// Each figure is summed over the kernel's launches.
struct KernelEstimate {
  double microseconds = 0;
  PerLimit alone_us;  // how long each limit would take by itself
  double float_flops = 0, double_flops = 0, tensor_flops = 0;
  double tensor_cycles = 0;  // of an SM, that those FLOPs take
  CacheCounts caches;
  PerLimit local_us;  // what spills and the threads' own arrays add to alone_us
  // What each line adds to alone_us, by its file and number.
  std::map<std::pair<std::string, int>, PerLimit> lines;

  Limit limit() const { return alone_us.largest(); }
  KernelEstimate& operator+=(const KernelEstimate& other) {
    microseconds += other.microseconds;
    alone_us += other.alone_us;
    float_flops += other.float_flops;
    double_flops += other.double_flops;
    tensor_flops += other.tensor_flops;
    tensor_cycles += other.tensor_cycles;
    for (const auto& [name, count] : named_cache_counts) caches.*count += other.caches.*count;
    local_us += other.local_us;
    for (const auto& [line, own] : other.lines) lines[line] += own;
    return *this;
  }
};

// A kernel or a copy on the estimated timeline.
struct TimedWork {
  const char* kind;  // kernel, copy in, copy out, or copy
  std::string name;
  const void* stream = nullptr;
  double start_us = 0;
  double duration_us = 0;
  std::int64_t blocks = 0, block_size = 0, bytes = 0;
  bool is_pageable = false;
  double routine_us = 0;  // for a routine of cuBLAS or the like, with its fixed cost
};

struct RunEstimate {
  // The time along the longest path through the host's calls and the device's work.
  PerLimit path_us;
  std::vector<TimedWork> work;
  std::vector<KernelEstimate> kernels;  // in the order of their first runs
};

}  // namespace emulator
