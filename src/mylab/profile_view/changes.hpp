// What has changed since the last profile of the same file.
#pragma once

#include "common/files.hpp"
#include "mylab/profile_view/profile_report.hpp"

namespace toy::mylab {

// It looks in the folders beside `folder`. The first sentence names the profile that it has found,
// and there is none if it has found none.
std::vector<std::string> changes_since_last(const ProfileReport& report, const fs::path& folder);

}  // namespace toy::mylab
