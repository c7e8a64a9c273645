// The code that the benchmark of the exercises compares: our solutions, and NVIDIA's libraries.
#pragma once

#include <string>
#include <vector>

#include "gpu/task.hpp"

namespace toy::bench {

struct Solver {
  std::string name;  // our file's, or the library's. A library may enter several algorithms
  Solution solution;
};

inline std::vector<Solver>& solvers() {
  static std::vector<Solver> all;
  return all;
}

}  // namespace toy::bench
