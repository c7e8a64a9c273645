// Says how long a long run should still need.
#pragma once

#include <string>

#include "emulator/execute/lanes.hpp"

namespace emulator {

// A call of a library's routine counts as a launch of one block.
struct RunSoFar {
  // Of the launch that is running.
  s64 blocks_done, blocks;
  double seconds;

  s64 recent_launches = 0;  // that have run since the last note, and were not skipped
  double recent_seconds = 0;
  s64 queued_alike = 0;  // launches of the running kernel
  s64 queued_others = 0;
};

// Whole lines. The blocks and the launches that are left are taken to be like those so far.
std::string forecast_for(const RunSoFar& run);

}  // namespace emulator
