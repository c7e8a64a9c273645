// The numbers that a goal can cite.
#pragma once

#include <map>
#include <string>

#include "mylab/build/report.hpp"
#include "mylab/rubric/rubric.hpp"
#include "profile/profile.hpp"

namespace toy::mylab {

// What the counted case showed.
struct Measured {
  Counts counts;
  MatrixFacts matrix;
  Type type = Type::float32;
  Profile profile = {};
  double share_from_host = 0;
};

// This one takes a run of its own.
inline const std::string from_host_count = "values.from_host";
// This one makes the counted run slower.
inline const std::string kernels_time_count = "estimate.kernels_us";

// The report's own counts, a profile's, and some that follow from them.
std::map<std::string, double> citable_counts(const Measured& measured);
bool is_whole_count(const std::string& name);

// That the kernels have taken on. Leaving work undone is an easy way to meet a goal, or to be fast.
double share_of_values_used(const Measured& measured, const Rubric& rubric);

}  // namespace toy::mylab
