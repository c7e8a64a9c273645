// Times several solvers on one problem. The whole output of every lap is checked.
#pragma once

#include <cmath>
#include <map>

#include "problems.hpp"
#include "report/device_facts.hpp"

namespace toy::bench {

// Not a number for a library that this toolkit lacks.
struct Times {
  double launch_ms = NAN;
  double prepare_ms = NAN;
};

// The medians of the fastest solver with each of these names, and of a "copy" that moves as many
// bytes as the problem has. They take turns, so that drift hits all.
std::map<std::string, Times> race(const Problem& problem, const std::vector<std::string>& names,
                                  const DeviceFacts& device);

}  // namespace toy::bench
