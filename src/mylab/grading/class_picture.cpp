#include "mylab/grading/class_list.hpp"

#include <algorithm>
#include <map>

#include "common/format.hpp"
#include "common/statistics.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"

namespace toy::mylab {
namespace {

using Frequencies = std::map<std::string, int>;

std::vector<std::pair<std::string, int>> commonest_first(const Frequencies& frequencies) {
  std::vector<std::pair<std::string, int>> sorted(frequencies.begin(), frequencies.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return sorted;
}

std::string top_five(const char* title, const Frequencies& frequencies) {
  auto sorted = commonest_first(frequencies);
  sorted.resize(std::min<std::size_t>(sorted.size(), 5));
  std::string text = sorted.empty() ? "" : format("\n{}\n", title);
  for (const auto& [name, students] : sorted)
    text += format("{:>6}  {}\n", students, printable(name));
  return text;
}

std::string histogram_of(const std::vector<double>& scores) {
  if (scores.empty()) return "";
  std::array<int, 6> bins{};
  for (const double score : scores) ++bins[std::clamp(static_cast<int>(score / 20), 0, 5)];
  const int most = std::max(40, *std::max_element(bins.begin(), bins.end()));
  std::string text = format("\nScores: lowest {:g}, median {:g}, highest {:g}\n",
                            quantile(scores, 0), rounded(median(scores)), quantile(scores, 1));
  for (int bin = 5; bin >= 0; --bin) {
    const std::string range = bin == 5 ? "100" : format("{} to {}", 20 * bin, 20 * bin + 19);
    text += format("{:>6}  {:<9}{}", bins[bin], range,
                   std::string((40 * bins[bin] + most - 1) / most, '#'));
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace

std::string class_picture(const ClassList& list) {
  std::vector<double> scores;
  Frequencies statuses, cases, goals, flags;
  for (const Member& member : list.members) {
    if (member.score()) scores.push_back(*member.score());
    ++statuses[member.grade ? member.grade->assessment.status : member.status];
    if (member.student.late.value_or(false)) ++flags["late"];
    if (!member.similar.empty()) ++flags["similar to another"];
    if (!member.review.empty() || (member.grade && !member.grade->assessment.review.empty()))
      ++flags["marked for review"];
    if (!member.grade || member.grade->assessment.status == "untouched") continue;
    for (const Mark& mark : member.grade->assessment.marks) {
      const bool has_failed = mark.points && !mark.points->passed;
      if (has_failed && mark.part == Part::correct) ++cases[mark.name];
      if (has_failed && mark.part == Part::speed) ++goals["full marks for speed"];
      for (const std::string& goal : mark.missed) ++goals[goal];
    }
  }
  const auto in_a_line = [](const Frequencies& frequencies) {
    std::vector<std::string> parts;
    for (const auto& [name, count] : commonest_first(frequencies))
      parts.push_back(format("{} {}", count, printable(name)));
    return join(parts, ", ");
  };
  return format("{}: {}\n{}", counted(static_cast<Index>(list.members.size()), "student"),
                in_a_line(statuses), flags.empty() ? "" : "Of them: " + in_a_line(flags) + '\n') +
         histogram_of(scores) + top_five("Cases missed most", cases) +
         top_five("Goals missed most", goals);
}

}  // namespace toy::mylab
