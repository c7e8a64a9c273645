// Compares two matrices entry by entry.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "matrix/matrix.hpp"

namespace toy {

struct Tolerance {
  std::uint64_t ulps = 0;
  double relative = 0;
};

struct DifferentEntry {
  Index row = 0;  // from 1
  Index column = 0;
  std::optional<double> a;  // empty where that matrix stores nothing
  std::optional<double> b;
  std::uint64_t ulps = 0;
};

struct Difference {
  Index compared = 0;
  Index different = 0;  // beyond the tolerance, or stored in one matrix only
  Index tolerated = 0;
  std::uint64_t most_ulps = 0;  // among pairs of numbers
  std::vector<DifferentEntry> first;
};

// The matrices have the same size. ULPs are those of `type`.
Difference compare_entries(const Matrix& a, const Matrix& b, Type type, const Tolerance& tolerance);

}  // namespace toy
