// The page's drawings, as SVG that page.css colours.
#pragma once

#include "profile/profile.hpp"

namespace toy::mylab {

// A figure of one warp's lanes, leading to their sectors, banks or addresses.
std::string warp_figure(const Example& example);
// A figure of what must wait for what.
std::string streams_figure(const emulator::Overlap& overlap);

// Text that stays text in a page, and in its attributes.
std::string html_text(const std::string& text);

}  // namespace toy::mylab
