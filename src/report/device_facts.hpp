#pragma once

#include <optional>
#include <set>
#include <string>

#include "common/arithmetic.hpp"

namespace toy {

struct DeviceFacts {
  bool emulated = false;  // on the CPU back end, where only the name and the compiler mean anything
  int number = 0;
  std::string name;
  std::string architecture;  // sm_90
  std::string uuid;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  int copy_engines = 0;
  bool watchdog = false;
  double clock_mhz = 0;
  double peak_memory_gbs = 0;  // from the memory's clock and width
  Index l2_bytes = 0;
  Index memory_bytes = 0;
  Index free_memory_bytes = 0;

  std::string driver;   // the newest CUDA that it supports
  std::string runtime;  // the CUDA that the program was built with
  std::string host_compiler;
  std::string built_for;
  std::string stored_description;  // of the CPU back end, as the release that made a record had it

  // A multiprocessor issues at most four warp instructions in a cycle (eight before sm_70).
  double most_instructions_per_s() const {
    const bool dual_issue = architecture.size() == 5 && architecture < "sm_70";
    return multiprocessors * (dual_issue ? 256 : 128) * clock_mhz * 1e6;
  }
};

// "NVIDIA H100 80GB HBM3 (sm_90, 132 SMs), CUDA 13.0"
std::string describe(const DeviceFacts& device);

// What else affected the GPU while it was timed. A value is missing where the driver does not tell.
struct Conditions {
  std::optional<std::string> driver_version;
  std::optional<int> other_processes;
  std::optional<std::set<std::string>> throttling;
  std::optional<int> lowest_clock_mhz;
};

}  // namespace toy
