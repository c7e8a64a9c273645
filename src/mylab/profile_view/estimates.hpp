// What follows from a profile's estimates, for the terminal and the page.
#pragma once

#include "mylab/profile_view/profile_report.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {

// The time that a kernel would save, if these limits lost that share of what `part` adds to them.
double saved_us(const KernelProfile& kernel, const PerLimit& part,
                std::initializer_list<Limit> limits, double share_lost);

// A line's part of its kernel's time.
struct LineTime {
  int kernel;
  SourceLine line;
  double microseconds;
  Limit limit;
};
LineTime time_of_line(const Profile& profile, int kernel, const SourceLine& line);
// At most five, the costliest first.
std::vector<LineTime> costliest_lines(const Profile& profile);
// "62 % of transpose, through L2"
std::string line_time_text(const Profile& profile, const LineTime& time);

struct RooflinePlace {
  double flop_per_byte;  // of DRAM
  const char* roof;      // memory or arithmetic
  double share_of_roof;
};
RooflinePlace roofline_place(const KernelEstimate& estimate, const Card& card);

// The kernels' time, the whole run's, and the notice that they are estimates.
std::string estimate_text(const ProfileReport& report);
// A sentence on the calls of cuBLAS, cuSPARSE and cuRAND, after a line break. Empty without them.
std::string routines_text(const ProfileReport& report);
// Each has a row for each kernel.
Table estimates_table(const ProfileReport& report);
Table work_table(const ProfileReport& report);
// As mylab timeline says it.
std::string timeline_text(const Profile& profile);

}  // namespace toy::mylab
