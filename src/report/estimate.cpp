#include "report/estimate.hpp"

#include "common/format.hpp"
#include "common/text.hpp"
#include "report/trace.hpp"

namespace toy {

StepEstimate step_estimate_of(const emulator::RunEstimate& run) {
  return {run.path_us, overlap_of(activities_of(run)).at_a_time()};
}

std::string about(double microseconds) {
  const double rounded = std::stod(format("{:.1e}", microseconds));
  const auto [size, unit] = rounded >= 1e6   ? std::pair{rounded / 1e6, "s"}
                            : rounded >= 1e3 ? std::pair{rounded / 1e3, "ms"}
                                             : std::pair{rounded, "µs"};
  return format("about {:.{}f} {}", size, size >= 10 ? 0 : size >= 1 ? 1 : 2, unit);
}

std::string cause_of(const PerLimit& path_us, Index launches) {
  const Limit limit = path_us.largest();
  const double share = path_us[limit] / path_us.sum();
  const char* part = share >= 0.9 ? "nearly all" : share >= 0.6 ? "most" : "the largest part";
  // Beside a few launches, the events and the waits cost as much.
  if (limit == Limit::launches && launches >= 10)
    return format("{} of it spent in starting {}", part, counted(launches, "kernel"));
  if (limit == Limit::launches)
    return format("{} of it spent in the fixed costs of launches and waits", part);
  if (limit == Limit::copies) return format("{} of it spent in copies", part);
  return format("{} of it in kernels that are limited by {}", part, in_words(limit));
}

Json to_json(const PerLimit& us) {
  Json::Members members;
  for (std::size_t i = 0; i < us.each.size(); ++i) {
    if (us.each[i] > 0) members.emplace_back(emulator::limit_names[i], us.each[i]);
  }
  return Json::object(members);
}

PerLimit per_limit_from(const Json& json) {
  PerLimit us;
  for (std::size_t i = 0; i < us.each.size(); ++i) {
    if (json.has(emulator::limit_names[i])) us.each[i] = json[emulator::limit_names[i]].number();
  }
  return us;
}

Json path_json(const PerLimit& path_us) {
  return Json::object({{"microseconds", path_us.sum()},
                       {"limit", name_of(path_us.largest())},
                       {"microseconds_by_limit", to_json(path_us)}});
}

}  // namespace toy
