// The code that the GPU benchmark compares, compiled once for each type and operation.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/job.hpp"

namespace toy::bench {

struct Entry {
  std::string name;  // starter, tuned or cub
  Toy toy;
};

inline std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

}  // namespace toy::bench
