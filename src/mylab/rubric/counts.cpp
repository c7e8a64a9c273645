#include "mylab/rubric/counts.hpp"

#include "profile/occupancy.hpp"

namespace toy::mylab {
namespace {

std::map<std::string, double> counts_from_profile(const Measured& measured) {
  const KernelProfile sum = sum_of(measured.profile.kernels);
  const Tally& tally = sum.tally;
  const int value_bytes = bytes_per_value(measured.type);
  const Count atomic_bytes = (tally.atomic_operations - tally.atomics_on_shared) * value_bytes;
  const Count both_ways =
      atomic_bytes + std::min(tally[Act::global_load].bytes, tally[Act::global_store].bytes);
  const Count all_bytes = measured.matrix.nonzeros * value_bytes;
  double kernels_us = 0;
  for (const KernelProfile& kernel : measured.profile.kernels)
    kernels_us += kernel.estimate.microseconds;
  std::map<std::string, double> all{
      {kernels_time_count, kernels_us},
      {"values.to_host", ratio_of(measured.profile.bytes_to_host, all_bytes)},
      {"values.read", ratio_of(tally[Act::global_load].bytes, all_bytes)},
      {"values.read_and_written", ratio_of(both_ways, all_bytes)},
      {"values.copied_out", ratio_of(measured.counts.bytes_out, all_bytes)},
      {"values.used_share", used_share(global_traffic(tally))},
      {"values.per_busy_thread",
       ratio_of(measured.matrix.nonzeros, 32 * (sum.warps - sum.idle_warps))},
      {from_host_count, measured.share_from_host},
      // All the work, over that of the part which a launch must wait for.
      {"at_work.threads", ratio_of(tally.active_lanes, sum.warp_balance.busiest_steps)},
      {"at_work.blocks", ratio_of(tally.steps, sum.block_balance.busiest_steps)}};
  all.merge(totals_of(measured.profile));
  return all;
}

}  // namespace

std::map<std::string, double> citable_counts(const Measured& measured) {
  const Counts& counts = measured.counts;
  const auto nonzeros = static_cast<double>(measured.matrix.nonzeros);
  const auto columns = static_cast<double>(measured.matrix.columns - measured.matrix.empty_columns);
  std::map<std::string, double> all{
      {"launches_per_column", counts.launches / columns},
      {"blocks_per_column", counts.blocks / columns},
      {"idle_threads_per_column", (32.0 * counts.warps - nonzeros) / columns},
      {"threads_per_nonzero", counts.threads / nonzeros},
      {"busiest_stream_over_fair_share", counts.busiest_stream_share * counts.streams}};
  for (const auto& [name, count] : named_counts) all[name] = static_cast<double>(counts.*count);
  all.merge(counts_from_profile(measured));
  return all;
}

double share_of_values_used(const Measured& measured, const Rubric& rubric) {
  return counts_from_profile(measured).at(rubric.exercise.empty() ? "values.read_and_written"
                                                                  : "values.read");
}

bool is_whole_count(const std::string& name) {
  for (const auto& named_count : named_counts) {
    if (name == named_count.first) return true;
  }
  const Json groups = Json::object(counts_json(KernelProfile{}))
                          .with({{"overlap", counts_json(emulator::Overlap{})}});
  const std::string group = name.substr(0, name.find('.'));
  return groups.has(group) && groups[group][name.substr(group.size() + 1)].is_integer();
}

}  // namespace toy::mylab
