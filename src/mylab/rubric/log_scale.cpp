#include "mylab/rubric/log_scale.hpp"

#include <algorithm>
#include <cmath>

#include "common/format.hpp"
#include "common/text.hpp"
#include "report/estimate.hpp"

namespace toy::mylab {

double way_of(double us, const RivalTimes& rivals) {
  return std::log(rivals.starter_us / us) / std::log(rivals.starter_us / rivals.solution_us);
}

double share_earned(double us, const RivalTimes& rivals, double full) {
  return least_gain * us > rivals.starter_us ? 0 : std::min(way_of(us, rivals) / full, 1.0);
}

std::string standing_text(double us, const RivalTimes& rivals, double full) {
  const double full_us = rivals.starter_us * std::pow(rivals.solution_us / rivals.starter_us, full);
  const std::string target = format("The points are full at {} of the way, which is {}.",
                                    format_percent(full), about(full_us));
  if (share_earned(us, rivals, full) == 0)
    return format("Points start when your file is {:g} times as fast as the starter.\n{}",
                  least_gain, target);
  return format(
      "Your file is {} times as fast as the starter. On a logarithmic scale, that is {} of the way "
      "to the solution.\n{}",
      three_digits(rivals.starter_us / us), format_percent(way_of(us, rivals)), target);
}

}  // namespace toy::mylab
