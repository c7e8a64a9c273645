// The words for what the checker finds.
#pragma once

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
  const char* address;
  std::size_t bytes;
};

void report_race(const Race& race);
void report_unset(const Access& access, const Site& site, const Region& region);
void report_undefined_value(const UndefinedValue& value, const Party& writer);

}  // namespace emulator
