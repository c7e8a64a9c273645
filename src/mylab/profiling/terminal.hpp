#pragma once

#include "mylab/profiling/profile_report.hpp"

namespace toy::mylab {

// The kernels, the lines that matter most, the streams and the worst findings.
std::string profile_text(const ProfileReport& report);

}  // namespace toy::mylab
