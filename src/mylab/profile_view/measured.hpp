// mylab profile --measure: the kernels' times on a GPU, to stand beside their estimates.
#pragma once

#include "mylab/profile_view/profile_report.hpp"

namespace toy::mylab {

// For each kernel of the profile, the sum of its launches in the trace. It is none if the trace has
// another number of launches, as the two runs have then done different work.
std::vector<std::optional<double>> measured_us(const Profile& profile, const Json& trace);

}  // namespace toy::mylab
