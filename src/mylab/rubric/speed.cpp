#include "mylab/rubric/speed.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/text.hpp"

namespace toy::mylab {

SpeedReading read_speed(const SpeedGoal& goal, const Ceilings& ceilings, const Report& report) {
  const Arithmetic& arithmetic = goal.run.arithmetic;
  const auto nonzeros = static_cast<double>(report.matrix.nonzeros);
  const double bytes = nonzeros * bytes_per_value(arithmetic.type);
  const Times& times = report.of(goal.run.step).times.value();
  SpeedReading reading;
  reading.median_ms = times.median_ms;
  const double rate = ceilings.operations_per_s.at({arithmetic.type, arithmetic.op});
  const double moved = arithmetic.exercise.empty() ? 2 * bytes : report.bytes_moved;
  reading.floor_ms =
      std::max(1e-6 * moved / ceilings.memory_gbs, 1e3 * nonzeros * arithmetic.operations / rate);
  if (goal.run.step == Step::complete)
    reading.floor_ms = std::max(reading.floor_ms, 1e-6 * bytes / ceilings.both_ways_gbs);
  if (times.spread > 0.1)
    reading.noise = "its repetitions spread by " + format_percent(*times.spread);
  if (!report.doubts.empty()) reading.noise = report.doubts[0];
  return reading;
}

SpeedReading better_of(const SpeedReading& first, const SpeedReading& second) {
  if (first.is_impossible() != second.is_impossible())
    return first.is_impossible() ? second : first;
  // Other work on the GPU also lowers the ceiling, which flatters the share.
  if (first.noise.empty() != second.noise.empty()) return first.noise.empty() ? first : second;
  return first.share() > second.share() ? first : second;
}

Thresholds thresholds_for(const SpeedGoal& goal, const std::optional<SpeedRange>& range) {
  if (!range) return goal.of_ceiling;
  const double start = range->starter.share();
  const double gain = range->solution.share() - start;
  return {start + goal.of_gain.none * gain, start + goal.of_gain.full * gain};
}

std::string doubt_about(const Thresholds& thresholds, const SpeedReading& reading) {
  if (reading.is_impossible()) return "the time is below the hardware's floor";
  if (!reading.noise.empty()) return "the time is noisy: " + reading.noise;
  if (reading.share() < thresholds.full && reading.share() >= thresholds.full - 0.03)
    return "the time is just short of full marks";
  return "";
}

Mark mark_speed(const Rubric& rubric, const SpeedReading& reading,
                const std::optional<SpeedRange>& range) {
  const SpeedGoal& goal = *rubric.speed;
  const auto [none, full] = thresholds_for(goal, range);
  const double earned =
      reading.is_impossible() ? 0 : std::clamp((reading.share() - none) / (full - none), 0.0, 1.0);
  std::string output = format(
      "{} on {}: {} took {}.\nAt the GPU's ceiling it would take {}, so your file reaches {} of "
      "the ceiling.\n"
      "Points start at {} of the ceiling. You earn all the points from {}.",
      arithmetic_text(goal.run.arithmetic), goal.run.recipe, name_of(goal.run.step),
      format_ms(reading.median_ms), format_ms(reading.floor_ms), format_percent(reading.share()),
      format_percent(none), format_percent(full));
  if (range) {
    output += format(
        "\nOn this GPU the starter, with its best switches, reached {}, and the "
        "level's solution {}.",
        format_percent(range->starter.share()), format_percent(range->solution.share()));
  } else if (!goal.solution.empty()) {
    output +=
        "\nThese thresholds are only a guide. The real thresholds are set on the grading GPU, "
        "between the speeds of the starter and of the level's solution. That solution is not on "
        "this machine.";
  }
  return {Part::speed, "Speed", points_for(earned, rubric.speed_points), output, reading.share()};
}

}  // namespace toy::mylab
