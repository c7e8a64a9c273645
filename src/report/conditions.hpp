#pragma once

#include <optional>
#include <set>
#include <string>

namespace toy {

// What else affected the GPU while it was timed. A value is missing where the driver does not tell.
struct Conditions {
  std::optional<std::string> driver_version;
  std::optional<int> other_processes;
  std::optional<std::set<std::string>> throttling;
  std::optional<int> lowest_clock_mhz;
};

}  // namespace toy
