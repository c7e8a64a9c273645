// The words for a race.
#pragma once

#include "emulator/report/fault_log.hpp"
#include "sites.hpp"
#include "timeline.hpp"

namespace emulator {

struct Party {
  Site* site;
  Actor actor;
  int thread;
};

struct Race {
  Party now, before;
  Distance distance;
  const Region* region;
  Span span;
};

void report_race(FaultLog& faults, const Race& race);

}  // namespace emulator
