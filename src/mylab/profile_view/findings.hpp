// What a teacher would point out in a profile. docs/profile.md lists the thresholds.
#pragma once

#include "profile/occupancy.hpp"

namespace toy::mylab {

struct Finding {
  const char* kind;  // as in the JSON
  std::string problem;
  std::string advice;
  double waste = 0;      // in sectors, wavefronts or steps; it only sets the order
  SourceLine line = {};  // none if it is about a whole kernel
  Act act = Act::step;   // whose example shows it
  int kernel = -1;       // its place in the profile; none if it is about the streams
};

// The worst first.
std::vector<Finding> findings_in(const Profile& profile, const Architecture& architecture);

}  // namespace toy::mylab
