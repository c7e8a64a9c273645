#include "mylab/profile_view/words.hpp"

#include <sstream>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"

namespace toy::mylab {

std::string title_of(const KernelProfile& kernel) {
  return kernel.name + kernel.template_arguments;
}

const char* limit_name(const Occupancy& occupancy) {
  return std::array{"warps", "blocks", "shared memory",
                    "registers"}[static_cast<int>(occupancy.limit)];
}

const char* words_for(Act act) {
  return std::array{"global load", "global store", "shared load", "shared store",
                    "atomic",      "branch",       "lanes"}[static_cast<int>(act)];
}

std::string finding_text(const ProfileReport& report, const Finding& finding) {
  const SourceLine& line = finding.line;
  if (finding.kernel < 0) return finding.problem;
  const std::string kernel = "kernel " + title_of(report.profile.kernels[finding.kernel]);
  if (line.file.empty()) return kernel + ": " + finding.problem;
  return format("{}, line {}{}: {}", kernel, line.number,
                line.file == report.source ? "" : " of " + line.file, finding.problem);
}

std::string advice_text(const ProfileReport& report, const Finding& finding) {
  if (!report.is_estimated()) return finding.advice;
  const double whole_us = finding.saves_in_run
                              ? report.profile.path_us.sum()
                              : report.profile.kernels[finding.kernel].estimate.microseconds;
  return finding.advice +
         (finding.saved_us < 0.02 * whole_us
              ? " At this size the estimate would hardly change."
              : format(" The {}'s estimate would fall by {}.",
                       finding.saves_in_run ? "whole run" : "kernel", about(finding.saved_us)));
}

Table kernels_table(const ProfileReport& report) {
  const Tally all = sum_of(report.profile.kernels).tally;
  Table table;
  for (const KernelProfile& kernel : report.profile.kernels) {
    const Traffic global = global_traffic(kernel.tally);
    const Traffic shared = shared_traffic(kernel.tally);
    Row row{{"kernel", title_of(kernel)},
            {"launches", kernel.launches},
            {"warps", kernel.warps},
            {"global", global.requests},
            {"sectors", global.transfers},
            {"used %", global.requests > 0 ? Json(100 * used_share(global)) : Json()}};
    if (shared_traffic(all).requests > 0)
      row.insert(row.end(), {{"shared", shared.requests}, {"wavefronts", shared.transfers}});
    if (all.atomic_requests > 0) row.emplace_back("atomics", kernel.tally.atomic_operations);
    row.insert(row.end(),
               {{"lanes", mean_active_lanes(kernel.tally)},
                {"busiest", busiest_over_mean(kernel.warp_balance)},
                {"occupancy %", 100 * occupancy_of(kernel, report.target.architecture).share}});
    table.push_back(row);
  }
  return table;
}

std::string counts_text(const Tally& tally, Act act) {
  if (act == Act::atomic) {
    if (tally.atomic_requests == 0) return "";
    return format("{}, {}, at most {} on one address", counted(tally.atomic_requests, "request"),
                  counted(tally.atomic_operations, "atomic"),
                  with_commas(tally.most_on_one_address));
  }
  if (act == Act::branch) {
    if (tally.splits == 0) return "";
    return format("{} of {} split a warp", with_commas(tally.splits),
                  counted(tally.branches, "test"));
  }
  if (act == Act::step) {
    if (tally.active_lanes == 32 * tally.steps) return "";
    return format("{} of 32 active, over {}", three_digits(mean_active_lanes(tally)),
                  counted(tally.steps, "instruction"));
  }
  const Traffic& traffic = tally[act];
  if (traffic.requests == 0) return "";
  return format("{}, {} ({:.3g} each), {}", counted(traffic.requests, "request"),
                counted(traffic.transfers, is_global(act) ? "sector" : "wavefront"),
                per_request(traffic),
                is_global(act)      ? format_percent(used_share(traffic)) + " of the bytes used"
                : traffic.worst > 1 ? format("conflicts of up to {} ways", traffic.worst)
                                    : "no conflict");
}

std::string overlap_text(const emulator::Overlap& overlap) {
  std::string text =
      format("{} {} on {}.", with_commas(overlap.operations),
             overlap.operations == 1 ? "kernel or copy" : "pieces of work (kernels or copies)",
             counted(overlap.streams, "stream"));
  if (overlap.share == 0) return text + " Nothing can overlap.";
  text += format(
      "\nThe longest chain that must run in order has {} of them.\n{} of the work can overlap.",
      with_commas(overlap.longest_chain), format_percent(overlap.share));
  if (overlap.copied_bytes == 0) return text;
  return text +
         format("\n{} of the copied bytes can move while a kernel runs.",
                format_percent(ratio_of(overlap.bytes_beside_kernels, overlap.copied_bytes)));
}

std::vector<std::string> lines_of(const Profile& profile, const std::string& file) {
  std::vector<std::string> lines;
  std::istringstream text(profile.sources.count(file) > 0 ? profile.sources.at(file) : "");
  for (std::string line; std::getline(text, line);)
    lines.push_back(printable(replaced(replaced(line, "\r", ""), "\t", "    ")));
  return lines;
}

}  // namespace toy::mylab
