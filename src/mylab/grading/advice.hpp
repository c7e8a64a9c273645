// What the feedback teaches about a time.
#pragma once

#include "profile/profile.hpp"

namespace toy::mylab {

std::string limit_text(const Profile& profile);
// The one change that the estimate expects to gain most. `source` is the name of the student's
// file.
std::string best_change(const Profile& profile, const std::string& source, Step step);

}  // namespace toy::mylab
