#include "mylab/profile_view/estimates.hpp"

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {
namespace {

constexpr std::size_t most_costly_lines = 5;

Json percent_of(double part, double whole) { return whole > 0 ? Json(100 * part / whole) : Json(); }
Json unless_zero(double count) {
  return count > 0 ? Json(static_cast<Count>(std::llround(count))) : Json();
}

}  // namespace

double saved_us(const KernelProfile& kernel, const PerLimit& part,
                std::initializer_list<Limit> limits, double share_lost) {
  const PerLimit& before = kernel.estimate.alone_us;
  PerLimit after = before;
  for (const Limit limit : limits)
    after[limit] = std::max(before[limit] - share_lost * part[limit], 0.0);
  return combined_us(before) - combined_us(after);
}

// With these weights, the limits' times add up to their 4-norm.
LineTime time_of_line(const Profile& profile, int kernel, const SourceLine& line) {
  const PerLimit& all = profile.kernels[kernel].estimate.alone_us;
  PerLimit own = estimate_of(profile.kernels[kernel], line);
  for (std::size_t i = 0; i < own.each.size(); ++i) {
    const double ratio = ratio_of(all.each[i], combined_us(all));
    own.each[i] *= ratio * ratio * ratio;
  }
  return {kernel, line, own.sum(), own.largest()};
}

std::vector<LineTime> costliest_lines(const Profile& profile) {
  std::vector<LineTime> times;
  for (int kernel = 0; kernel < static_cast<int>(profile.kernels.size()); ++kernel) {
    for (const LineProfile& line : profile.kernels[kernel].lines) {
      const LineTime time = time_of_line(profile, kernel, line.line);
      if (time.microseconds > 0.05 * profile.kernels[kernel].estimate.microseconds)
        times.push_back(time);
    }
  }
  std::stable_sort(times.begin(), times.end(), [](const LineTime& a, const LineTime& b) {
    return a.microseconds > b.microseconds;
  });
  times.resize(std::min(times.size(), most_costly_lines));
  return times;
}

std::string line_time_text(const Profile& profile, const LineTime& time) {
  const KernelProfile& kernel = profile.kernels[time.kernel];
  return format("{:.0f} % of the estimate for {}, mainly because of {}",
                100 * ratio_of(time.microseconds, kernel.estimate.microseconds), title_of(kernel),
                in_words(time.limit));
}

// The arithmetic roof is that of fused multiply-adds, which are two FLOPs each.
RooflinePlace roofline_place(const KernelEstimate& estimate, const Card& card) {
  const double cycles = estimate.float_flops / 2 / card.float_lanes +
                        estimate.double_flops / 2 / card.double_lanes + estimate.tensor_cycles;
  const double flops = estimate.float_flops + estimate.double_flops + estimate.tensor_flops;
  const double arithmetic_us = cycles / card.multiprocessors / card.clock_ghz / 1e3;
  const double memory_us = estimate.caches.dram_bytes / card.dram_gbs / 1e3;
  // The last writes stay in L2 when the kernel ends, and take no time.
  const double least_us =
      std::max(std::min(memory_us, estimate.alone_us[Limit::dram]), arithmetic_us);
  return {ratio_of(flops, estimate.caches.dram_bytes),
          memory_us >= arithmetic_us ? "memory" : "arithmetic",
          ratio_of(least_us, estimate.microseconds)};
}

std::string routines_text(const ProfileReport& report) {
  if (!report.is_estimated() || report.profile.routines_us == 0) return "";
  return format("\nThe calls of NVIDIA's libraries are estimated at {} in all, on {}.",
                about(report.profile.routines_us), shown_name(report.target.card));
}

std::string estimate_text(const ProfileReport& report) {
  const Profile& profile = report.profile;
  double kernels_us = 0;
  for (const KernelProfile& kernel : profile.kernels) kernels_us += kernel.estimate.microseconds;
  std::string text = format(
      "{} on {} for the kernels below, if each kernel runs by itself.\nThe whole run also includes "
      "launches and copies, and some of its work may overlap.\nThe whole run takes {}, {}.{}\n{}.",
      about(kernels_us), shown_name(report.target.card), about(profile.path_us.sum()),
      cause_of(profile.path_us, report.launches), routines_text(report), estimate_notice);
  if (kernels_us < short_kernels_us) text += format("\n{}.", short_kernels_notice);
  if (const KernelProfile sum = sum_of(profile.kernels); sum.skipped_blocks > 0) {
    text += format(
        "\nOnly {} of the {} have run, and the counts are scaled up from them. Nothing has "
        "checked the results.",
        with_commas(sum.blocks - sum.skipped_blocks), counted(sum.blocks, "block"));
  }
  return text;
}

Table estimates_table(const ProfileReport& report) {
  Table table;
  for (const KernelProfile& kernel : report.profile.kernels) {
    table.push_back({{"kernel", title_of(kernel)},
                     {"estimate (µs)", kernel.estimate.microseconds},
                     {"measured (µs)",
                      report.measured_us.empty() ? Json() : Json(report.measured_us[table.size()])},
                     {"limit", in_words(kernel.estimate.limit())},
                     {"registers", kernel.registers},
                     {"spill bytes", unless_zero(kernel.spill_bytes)},
                     {"local bytes", unless_zero(kernel.local_bytes)}});
  }
  return without_empty_columns(table);
}

Table work_table(const ProfileReport& report) {
  Table table;
  for (const KernelProfile& kernel : report.profile.kernels) {
    const KernelEstimate& estimate = kernel.estimate;
    Row& row = table.emplace_back(Row{{"kernel", title_of(kernel)},
                                      {"float FLOPs", unless_zero(estimate.float_flops)},
                                      {"double FLOPs", unless_zero(estimate.double_flops)},
                                      {"tensor FLOPs", unless_zero(estimate.tensor_flops)}});
    const emulator::CacheCounts& caches = estimate.caches;
    const RooflinePlace place = roofline_place(estimate, report.target.card);
    const Row of_caches{{"distinct bytes", unless_zero(caches.distinct_bytes)},
                        {"reuse", ratio_of(caches.asked_bytes, caches.distinct_bytes)},
                        {"L1 hits %", percent_of(caches.l1_hits, caches.l1_reads)},
                        {"L2 hits %", percent_of(caches.l2_hits, caches.l2_reads)},
                        {"FLOP/byte", place.flop_per_byte},
                        {"roof", place.roof},
                        {"of roof %", 100 * place.share_of_roof}};
    // Blocks share data through the caches, and a sample cannot tell how much.
    for (const auto& [name, value] : of_caches)
      row.emplace_back(name, kernel.skipped_blocks > 0 ? Json() : value);
  }
  return without_empty_columns(table);
}

std::string timeline_text(const Profile& profile) {
  return format("On the estimated timeline, {} kernels or copies run at a time on average.",
                three_digits(std::max(ratio_of(profile.summed_us, profile.busy_us), 1.0)));
}

}  // namespace toy::mylab
