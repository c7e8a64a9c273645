// Is B faster than A? Times drift, so A and B are measured in pairs, and each pair gives a ratio.
#pragma once

#include <string>
#include <vector>

namespace toy::mylab {

constexpr double confidence = 0.99;

struct Ratio {
  double estimate = 1;  // B's time over A's: the geometric mean of the pairs
  double low = 0;       // Student's t interval on the logarithms
  double high = 0;

  bool shows_difference() const { return low > 1 || high < 1; }
  const char* verdict() const {
    return high < 1 ? "faster" : low > 1 ? "slower" : "no difference shown";
  }
};

// Needs two pairs or more. Each time must come from a process of its own: repetitions inside one
// process share its luck, and would make the interval too narrow.
Ratio paired_ratio(const std::vector<double>& a_ms, const std::vector<double>& b_ms);

// The t for which [-t, t] holds `share` of Student's distribution.
double student_t(double share, int degrees);

}  // namespace toy::mylab
