// The shares in this file are fitted to bench/estimates/runs.cu.
#include "run_model.hpp"

#include <utility>

namespace emulator {
namespace {

// How long a call keeps the host busy, as a share of a launch.
constexpr double share_of_copy = 0.55;
constexpr double share_of_event = 0.3;
constexpr double share_of_graph_branch = 0.2;
// Launches were as quick with 512 streams as with one, and this much slower with 1,000.
constexpr std::size_t most_cheap_streams = 512;
constexpr double factor_of_many_streams = 1.5;

// The GPU takes up one kernel in this time, on whichever stream.
constexpr double dispatch_us = 0.17;
// A kernel in a graph is fetched while the kernel before it still runs.
constexpr double share_of_node_before_kernel = 0.7;

void keep_later(PerLimit& moment, const PerLimit& other) {
  if (other.sum() > moment.sum()) moment = other;
}

void wait_until(PerLimit& moment, double us, Limit limit) {
  moment[limit] += std::max(us - moment.sum(), 0.0);
}

}  // namespace

double RunModel::copy_us(const Operation& operation) const {
  if (operation.bytes_set > 0) return operation.bytes_set / card_.dram_gbs / 1e3;
  const double gbs = operation.direction == Operation::within_device ? card_.dram_gbs / 2
                     : operation.is_pageable                         ? card_.pageable_gbs
                                                                     : card_.pinned_gbs;
  return operation.bytes_copied / gbs / 1e3;
}

void RunModel::task_queued(TaskId id, const std::vector<TaskId>& after,
                           const Operation& operation) {
  const auto is_after_graph_work = [&](TaskId other) {
    const auto found = queued_.find(other);
    return found != queued_.end() && found->second.has_work_of_graph;
  };
  const bool follows_work = std::any_of(after.begin(), after.end(), is_after_graph_work);
  const bool is_work = operation.place != nullptr;
  // The host issues only the first task of each of a graph's branches.
  const double share = operation.is_in_graph
                           ? (is_work && !follows_work ? share_of_graph_branch : 0)
                       : operation.launch || operation.library_cost ? 1
                       : is_work                                    ? share_of_copy
                                                                    : share_of_event;
  host_[Limit::launches] +=
      share * card_.launch_us * (streams_ > most_cheap_streams ? factor_of_many_streams : 1);
  queued_[id] = {host_, after, operation, operation.is_in_graph && (is_work || follows_work)};
  // The host itself moves pageable input to a buffer, from which the copy engine takes it.
  if (operation.is_pageable && operation.direction == Operation::to_device &&
      !operation.is_in_graph)
    host_[Limit::copies] += copy_us(operation);
}

void RunModel::task_starts(TaskId id) {
  running_ = id;
  Queued task = std::move(queued_.extract(id).mapped());
  operation_ = std::move(task.operation);
  ready_ = task.issued;
  for (const TaskId other : task.after) {
    if (const auto end = ends_.find(other); end != ends_.end()) keep_later(ready_, end->second);
  }
}

// Kernels on different streams run side by side, as far as they leave room for each other.
RunModel::Moment RunModel::run_kernel(const LaunchEstimate& launch, TimedWork& work) {
  const Limit limit = launch.alone_us.largest();
  const double start_us =
      operation_.is_in_graph ? share_of_node_before_kernel * card_.graph_node_us : kernel_start_us;
  Moment moment = ready_;
  wait_until(moment, dispatcher_.book(moment.sum(), dispatch_us), Limit::launches);
  moment[Limit::launches] += start_us;
  const double turn_us = multiprocessors_.book(moment.sum(), launch.whole_gpu_us);
  const double end_us =
      std::max(moment.sum() + combined_us(launch.alone_us), turn_us + launch.whole_gpu_us);
  // A small kernel soon finds places for its blocks, and then shares the SMs with other kernels.
  const double begin_us = launch.fills_gpu ? turn_us : moment.sum();
  work = {"kernel",
          operation_.name,
          operation_.stream,
          begin_us,
          end_us - begin_us,
          volume(operation_.launch->grid),
          volume(operation_.launch->block)};
  wait_until(moment, end_us, limit);
  return moment;
}

// A library's routine fills the GPU.
RunModel::Moment RunModel::run_routine(const LibraryCost& cost, TimedWork& work) {
  const double busy_us = std::hypot(cost.dram_us, cost.arithmetic_us);
  Moment moment = ready_;
  moment[Limit::launches] += cost.fixed_us;
  const double start_us = multiprocessors_.book(moment.sum(), busy_us);
  work = {"kernel", operation_.name, operation_.stream, start_us, busy_us};
  work.routine_us = cost.fixed_us + busy_us;
  wait_until(moment, start_us + busy_us,
             cost.dram_us > cost.arithmetic_us ? Limit::dram : Limit::issue);
  return moment;
}

// Each direction has an engine. The two slow each other a little.
RunModel::Moment RunModel::run_copy(TimedWork& work) {
  const bool is_in = operation_.direction == Operation::to_device;
  const bool is_out = operation_.direction == Operation::to_host;
  const auto bytes = static_cast<s64>(operation_.bytes_copied + operation_.bytes_set);
  Moment moment = ready_;
  moment[Limit::launches] += kernel_start_us;
  double us = copy_us(operation_);
  wait_until(moment,
             (is_in    ? engine_in_
              : is_out ? engine_out_
                       : multiprocessors_)
                 .book(moment.sum(), us),
             Limit::copies);
  if (is_in || is_out) {
    const double on_link_us = bytes / (2 * card_.both_ways_gbs) / 1e3;
    us = std::max(us, link_.book(moment.sum(), on_link_us) + on_link_us - moment.sum());
  }
  work = {is_in    ? "copy in"
          : is_out ? "copy out"
                   : "copy",
          operation_.name,
          operation_.stream,
          moment.sum(),
          us,
          0,
          0,
          bytes,
          operation_.is_pageable && (is_in || is_out)};
  moment[Limit::copies] += us;
  return moment;
}

std::optional<TimedWork> RunModel::task_ends(const LaunchEstimate& launch) {
  std::optional<TimedWork> work;
  const Moment end = operation_.launch ? run_kernel(launch, work.emplace())
                     : operation_.library_cost
                         ? run_routine(*operation_.library_cost, work.emplace())
                     : operation_.bytes_copied + operation_.bytes_set > 0 ? run_copy(work.emplace())
                                                                          : ready_;
  keep_later(latest_end_, ends_[running_] = end);
  return work;
}

// The news that the work is done takes the rest of a round trip.
void RunModel::host_resumes(bool nothing_is_queued) {
  latest_end_[Limit::launches] +=
      std::max(card_.round_trip_us - card_.launch_us - kernel_start_us, 0.0);
  keep_later(host_, std::exchange(latest_end_, {}));
  if (!nothing_is_queued) return;
  ends_ = {};
  for (Diary* diary : {&dispatcher_, &multiprocessors_, &engine_in_, &engine_out_, &link_})
    diary->clear();
}

}  // namespace emulator
