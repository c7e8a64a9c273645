// The words and the drawings that the terminal and the page are made of.
#pragma once

#include "mylab/profile_view/profile_report.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {

std::string title_of(const KernelProfile& kernel);  // sum<float>
const char* limit_name(const Occupancy& occupancy);
const char* words_for(Act act);  // global load

// "kernel sum, line 14: a warp's load touches ..."
std::string finding_text(const ProfileReport& report, const Finding& finding);
// With the time that it would save.
std::string advice_text(const ProfileReport& report, const Finding& finding);
// A row for each kernel.
Table kernels_table(const ProfileReport& report);
// Empty if the tally has none of this act.
std::string counts_text(const Tally& tally, Act act);
std::string overlap_text(const emulator::Overlap& overlap);

// The first is line 1. Tabs are spaces, and other control characters '?'.
std::vector<std::string> lines_of(const Profile& profile, const std::string& file);

// The page's drawings are SVG, which page.css colours.
// A figure of one warp's lanes, leading to their sectors, banks or addresses.
std::string warp_figure(const Example& example);
// A figure of what must wait for what.
std::string streams_figure(const emulator::Overlap& overlap);

// Text that stays text in a page, and in its attributes.
std::string html_text(const std::string& text);

}  // namespace toy::mylab
