#include "report/trace.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace toy {

std::vector<Activity> activities_of(const emulator::RunEstimate& estimate) {
  std::vector<Activity> activities;
  activities.reserve(estimate.work.size());
  for (const emulator::TimedWork& work : estimate.work) {
    activities.push_back({work.kind, work.name, reinterpret_cast<Index>(work.stream), work.start_us,
                          work.duration_us, work.blocks, work.block_size, work.bytes});
  }
  return activities;
}

Overlap overlap_of(const std::vector<Activity>& activities) {
  Overlap overlap;
  std::vector<std::tuple<double, int, bool>> changes;  // when, -1 or +1, of a kernel
  for (const Activity& activity : activities) {
    changes.emplace_back(activity.start_us, 1, activity.kind == "kernel");
    changes.emplace_back(activity.start_us + activity.duration_us, -1, activity.kind == "kernel");
    overlap.summed_us += activity.duration_us;
  }
  std::sort(changes.begin(), changes.end());
  int kernels = 0;
  int copies = 0;
  double before_us = changes.empty() ? 0 : std::get<0>(changes.front());
  for (const auto& [now_us, step, is_kernel] : changes) {
    const double stretch_us = now_us - std::exchange(before_us, now_us);
    overlap.span_us += stretch_us;
    if (kernels + copies > 0) overlap.busy_us += stretch_us;
    if (kernels > 0 && copies > 0) overlap.copy_beside_kernel_us += stretch_us;
    (is_kernel ? kernels : copies) += step;
    overlap.most_kernels_at_once = std::max(overlap.most_kernels_at_once, kernels);
  }
  return overlap;
}

Json trace_json(std::vector<Activity> activities, const std::string& device, bool is_estimate) {
  std::sort(activities.begin(), activities.end(),
            [](const Activity& a, const Activity& b) { return a.start_us < b.start_us; });
  const auto named = [](const std::string& name) { return Json::object({{"name", name}}); };
  Json::Items events{
      Json::object({{"ph", "M"}, {"pid", 1}, {"name", "process_name"}, {"args", named(device)}})};
  std::map<Index, Index> lanes;
  for (const Activity& activity : activities) {
    const auto [lane, is_new] = lanes.emplace(activity.stream, lanes.size() + 1);
    if (is_new) {
      events.push_back(Json::object({{"ph", "M"},
                                     {"pid", 1},
                                     {"tid", lane->second},
                                     {"name", "thread_name"},
                                     {"args", named("stream")}}));
    }
    const Json size =
        activity.kind == "kernel"
            ? Json::object({{"blocks", activity.blocks}, {"block_size", activity.block_size}})
            : Json::object({{"bytes", activity.bytes}});
    events.push_back(Json::object({{"ph", "X"},
                                   {"pid", 1},
                                   {"tid", lane->second},
                                   {"cat", activity.kind},
                                   {"name", activity.name},
                                   {"ts", activity.start_us - activities.front().start_us},
                                   {"dur", activity.duration_us},
                                   {"args", size}}));
  }
  const Overlap overlap = overlap_of(activities);
  return Json::object(
      {{"traceEvents", Json::array(events)},
       {"displayTimeUnit", "ns"},
       {"otherData", Json::object({{"is_estimate", is_estimate},
                                   {"streams", static_cast<Index>(lanes.size())},
                                   {"span_us", overlap.span_us},
                                   {"busy_us", overlap.busy_us},
                                   {"summed_us", overlap.summed_us},
                                   {"copy_beside_kernel_us", overlap.copy_beside_kernel_us},
                                   {"most_kernels_at_once", overlap.most_kernels_at_once}})}});
}

}  // namespace toy
