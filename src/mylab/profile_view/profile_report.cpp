#include "mylab/profile_view/profile_report.hpp"

#include "common/strings.hpp"
#include "mylab/profile_view/estimates.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {
namespace {

constexpr std::size_t most_findings = 3;

Json findings_json(const ProfileReport& report, const std::vector<Finding>& findings) {
  Json::Items items;
  for (const Finding& finding : findings) {
    const bool has_line = !finding.line.file.empty();
    items.push_back(Json::object(
        {{"kind", finding.kind},
         {"kernel", finding.kernel < 0 ? Json() : report.profile.kernels[finding.kernel].name},
         {"file", has_line ? finding.line.file : Json()},
         {"line", has_line ? finding.line.number : Json()},
         {"text", finding_text(report, finding)},
         {"advice", finding.advice},
         {"estimate", report.is_estimated()
                          ? Json::object({{"saved_microseconds", finding.saved_us}})
                          : Json()}}));
  }
  return Json::array(items);
}

Json occupancy_json(const Occupancy& occupancy) {
  return Json::object(
      {{"share", occupancy.share}, {"blocks", occupancy.blocks}, {"limit", limit_name(occupancy)}});
}

}  // namespace

ProfileReport::ProfileReport(Profile counts, const std::string& source, const std::string& subject,
                             Target target, const std::string& trouble)
    : profile(std::move(counts)),
      source(as_utf8(source)),
      subject(as_utf8(subject)),
      target(std::move(target)),
      launches(sum_of(profile.kernels).launches),
      findings(findings_in(profile, this->target)) {
  if (!trouble.empty()) warnings.push_back(trouble + ". Fix that before you trust the counts");
  for (const KernelProfile& kernel : profile.kernels) {
    if (kernel.was_stopped)
      warnings.push_back(title_of(kernel) +
                         " was stopped, so its counts cover only the part that ran");
  }
  if (warnings.empty()) return;
  profile.path_us = {};
  for (KernelProfile& kernel : profile.kernels) kernel.estimate = {};
}

void ProfileReport::keep_only(const std::string& kernel) {
  std::vector<KernelProfile> kept;
  std::vector<std::string> titles;
  for (KernelProfile& one : profile.kernels) {
    titles.push_back(printable(title_of(one)));
    if (one.name == kernel || replaced(title_of(one), " ", "") == replaced(kernel, " ", ""))
      kept.push_back(std::move(one));
  }
  if (kept.empty())
    throw InputError("--kernel " + excerpt(kernel) + ": no kernel of that name ran" +
                     (titles.empty() ? "" : ". These did: " + join(titles, ", ")));
  profile.kernels = std::move(kept);
  findings = findings_in(profile, target);
}

std::vector<Finding> ProfileReport::worst_findings() const {
  std::vector<Finding> worst = findings;
  worst.resize(std::min(worst.size(), most_findings));
  return worst;
}

Json to_json(const ProfileReport& report) {
  const Json counts = toy::to_json(report.profile);
  const Card& card = report.target.card;
  const Json estimate =
      report.is_estimated()
          ? counts["estimate"].with({{"card", card.name}, {"validated", card.is_validated}})
          : Json();
  Json::Items kernels = counts["kernels"].items();
  for (int i = 0; i < static_cast<int>(kernels.size()); ++i) {
    std::vector<Finding> own;
    std::copy_if(report.findings.begin(), report.findings.end(), std::back_inserter(own),
                 [&](const Finding& finding) { return finding.kernel == i; });
    kernels[i] = kernels[i].with(
        {{"occupancy",
          occupancy_json(occupancy_of(report.profile.kernels[i], report.target.architecture))},
         {"findings", findings_json(report, own)}});
    if (!report.measured_us.empty())
      kernels[i] = kernels[i].with({{"measured_microseconds", report.measured_us[i]}});
    if (!report.is_estimated() || report.profile.kernels[i].skipped_blocks > 0) continue;
    const RooflinePlace place = roofline_place(report.profile.kernels[i].estimate, card);
    const Json roofline = Json::object({{"flop_per_byte", place.flop_per_byte},
                                        {"roof", place.roof},
                                        {"share", place.share_of_roof}});
    kernels[i] =
        kernels[i].with({{"estimate", kernels[i]["estimate"].with({{"roofline", roofline}})}});
  }
  const ProfileTotals totals = totals_of(report.profile, report.target.architecture);
  return Json::object({{"format", 1},
                       {"subject", report.subject},
                       {"source", report.source},
                       {"architecture", report.target.architecture.name},
                       {"findings", findings_json(report, report.worst_findings())},
                       {"warnings", Json::array_of(report.warnings)},
                       {"totals", Json::object({totals.begin(), totals.end()})}})
      .with(counts.members())
      .with({{"estimate", estimate}, {"kernels", Json::array(kernels)}});
}

}  // namespace toy::mylab
