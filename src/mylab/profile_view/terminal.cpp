// A profile as the terminal shows it.
#include <utility>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/profile_view/estimates.hpp"
#include "mylab/profile_view/words.hpp"
#include "report/result.hpp"

namespace toy::mylab {
namespace {

constexpr std::size_t most_lines_listed = 8;

struct ListedLine {
  int kernel;
  const LineProfile* line;
  std::pair<bool, Count> importance;  // whether a finding names it, and its cost
};

std::vector<ListedLine> lines_that_matter(const ProfileReport& report) {
  const std::vector<Finding> worst = report.worst_findings();
  std::vector<ListedLine> lines;
  for (int kernel = 0; kernel < static_cast<int>(report.profile.kernels.size()); ++kernel) {
    for (const LineProfile& line : report.profile.kernels[kernel].lines) {
      const Tally& tally = line.tally;
      const bool is_named = std::any_of(worst.begin(), worst.end(), [&](const Finding& finding) {
        return finding.kernel == kernel && finding.line == line.line;
      });
      const Count cost = global_traffic(tally).transfers + shared_traffic(tally).transfers +
                         tally.atomic_operations + (tally.idled_lanes + 31) / 32;
      if ((is_named || cost > 0) && !line.line.file.empty())
        lines.push_back({kernel, &line, {is_named, cost}});
    }
  }
  std::stable_sort(lines.begin(), lines.end(), [](const ListedLine& a, const ListedLine& b) {
    return a.importance > b.importance;
  });
  lines.resize(std::min(lines.size(), most_lines_listed));
  std::sort(lines.begin(), lines.end(), [](const ListedLine& a, const ListedLine& b) {
    return std::tie(a.kernel, a.line) < std::tie(b.kernel, b.line);
  });
  return lines;
}

std::string estimates_text(const ProfileReport& report) {
  std::string text =
      labelled("estimate", estimate_text(report)) + "\n" + text_table(estimates_table(report));
  const char* label = "\ncostliest ";
  for (const LineTime& time : costliest_lines(report.profile)) {
    text += format("{}{}:{} is {}\n", std::exchange(label, "          "), printable(time.line.file),
                   time.line.number, printable(line_time_text(report.profile, time)));
  }
  label = "\nchanged   ";
  for (const std::string& change : report.changes)
    text += format("{}{}\n", std::exchange(label, "          "), printable(change));
  return text + format("\n{}The cache hits and the share of the roof are estimates too.\n",
                       text_table(work_table(report)));
}

std::string listed_text(const Profile& profile, const ListedLine& listed) {
  const SourceLine& line = listed.line->line;
  const std::vector<std::string> source = lines_of(profile, line.file);
  const auto index = static_cast<std::size_t>(line.number - 1);
  std::string text = format("{}:{}, in {}\n  {}", printable(line.file), line.number,
                            printable(title_of(profile.kernels[listed.kernel])),
                            first_lines(index < source.size() ? trimmed(source[index]) : "", 1));
  text.erase(text.find_last_not_of('\n') + 1);
  for (std::size_t act = 0; act < emulator::act_names.size(); ++act) {
    const std::string counts = counts_text(listed.line->tally, static_cast<Act>(act));
    if (!counts.empty()) text += format("\n    {:<14}{}", words_for(static_cast<Act>(act)), counts);
  }
  return text + '\n';
}

}  // namespace

std::string profile_text(const ProfileReport& report) {
  std::string text = format("\nprofile   {}\n", printable(report.subject));
  if (report.profile.kernels.empty()) return text + "No kernel ran." + routines_text(report) + '\n';
  if (report.is_estimated()) text += estimates_text(report);
  text += format(
      "\n{}\n"
      "global, shared: the number of requests to global memory and to shared memory.\n"
      "lanes: how many of a warp's 32 lanes are active, on average.\n"
      "busiest: the instructions of the busiest warp, divided by those of the average warp.\n"
      "Occupancy is for {}. These are counts of the compiled code: see docs/profile.md.\n\n",
      text_table(kernels_table(report)), report.target.architecture.name);
  for (const ListedLine& line : lines_that_matter(report))
    text += listed_text(report.profile, line);
  text += "\n" + labelled("streams", overlap_text(report.profile.overlap));
  if (report.is_estimated() && report.profile.overlap.share > 0)
    text += format("          {}\n", timeline_text(report.profile));
  text += '\n';

  int number = 0;
  for (const Finding& finding : report.worst_findings())
    text += format("{}. {}.\n   {}\n", ++number, printable(finding_text(report, finding)),
                   advice_text(report, finding));
  return text + (number == 0 ? "Nothing in these counts stands out.\n" : "");
}

}  // namespace toy::mylab
