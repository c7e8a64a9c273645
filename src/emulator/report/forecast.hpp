// Says how long a long run should still need.
#pragma once

#include <string>

#include "emulator/execute/lanes.hpp"

namespace emulator {

struct RunSoFar {
  // Of the kernel that is running.
  s64 blocks_done, blocks;
  double seconds;

  s64 earlier_launches = 0;  // that have run, and were not skipped
  double earlier_seconds = 0;
  s64 queued_launches = 0;
};

// Whole lines. The blocks and the launches that are left are taken to be like those so far.
std::string forecast_for(const RunSoFar& run);

}  // namespace emulator
