#pragma once

#include "mylab/profiling/profile_report.hpp"

namespace toy::mylab {

// One file, without scripts. `frame` is the text of page.html, and `style` that of page.css.
std::string profile_page(const ProfileReport& report, const std::string& frame,
                         const std::string& style);

}  // namespace toy::mylab
