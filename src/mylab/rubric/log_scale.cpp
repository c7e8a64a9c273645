#include "mylab/rubric/log_scale.hpp"

#include <algorithm>
#include <cmath>

#include "common/format.hpp"
#include "common/text.hpp"

namespace toy::mylab {

namespace {

// 0 for the starter's time, and 1 for the solution's.
double way_of(double us, const RivalTimes& rivals) {
  return std::log(rivals.starter_us / us) / std::log(rivals.starter_us / rivals.solution_us);
}

double time_at(double way, const RivalTimes& rivals) {
  return rivals.starter_us * std::pow(rivals.solution_us / rivals.starter_us, way);
}

// A slower file counts as no faster than the starter. Its gain could be the clock's noise or the
// estimate's error, or is nothing beside what the level offers.
double slowest_with_points_us(const RivalTimes& rivals) {
  return std::min(rivals.starter_us / 1.1, time_at(0.05, rivals));
}

}  // namespace

std::string time_text(double us) {
  return "about " + (us < 1000 ? three_digits(us) + " µs" : format_ms(us / 1e3));
}

double share_earned(double us, const RivalTimes& rivals, double full) {
  return us > slowest_with_points_us(rivals) ? 0 : std::min(way_of(us, rivals) / full, 1.0);
}

std::string standing_text(double us, const RivalTimes& rivals, double full) {
  if (share_earned(us, rivals, full) == 0) {
    return format(
        "Your file is not clearly faster than the starter. Points start at a time of {}. You earn "
        "all the points at {}.",
        time_text(slowest_with_points_us(rivals)), time_text(time_at(full, rivals)));
  }
  return format(
      "Your file is {} times as fast as the starter.\nSpeed is marked on a logarithmic scale from "
      "the starter (0 %) to the solution (100 %). Your file is at {}.\n"
      "You earn all the points from {}, which is a time of {}.",
      three_digits(rivals.starter_us / us), format_percent(way_of(us, rivals)),
      format_percent(full), time_text(time_at(full, rivals)));
}

}  // namespace toy::mylab
