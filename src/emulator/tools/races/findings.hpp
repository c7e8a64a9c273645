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
  const CodePlace* wait;       // where the thread or its block has waited for a flag or a lock
  const CodePlace* vain_wait;  // where the host has waited for an event that was not recorded
  bool takes_lock = false;     // both do, with a volatile store
};

void report_race(FaultLog& faults, const Race& race);
// A flag or a lock orders the two, but `now` has passed no fence since.
void warn_of_missing_fence(FaultLog& faults, const Race& race);

}  // namespace emulator
