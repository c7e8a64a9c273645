#include "mylab/profile_view/profile_report.hpp"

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
         {"advice", finding.advice}}));
  }
  return Json::array(items);
}

Json occupancy_json(const Occupancy& occupancy) {
  return Json::object(
      {{"share", occupancy.share}, {"blocks", occupancy.blocks}, {"limit", limit_name(occupancy)}});
}

}  // namespace

ProfileReport::ProfileReport(Profile counts, const std::string& source, const std::string& subject,
                             const Architecture& architecture)
    : profile(std::move(counts)),
      source(as_utf8(source)),
      subject(as_utf8(subject)),
      architecture(architecture),
      findings(findings_in(profile, architecture)) {
  for (const KernelProfile& kernel : profile.kernels) {
    if (kernel.was_stopped)
      warnings.push_back(title_of(kernel) +
                         " was stopped, so its counts are only those until then");
  }
}

std::vector<Finding> ProfileReport::worst_findings() const {
  std::vector<Finding> worst = findings;
  worst.resize(std::min(worst.size(), most_findings));
  return worst;
}

Json to_json(const ProfileReport& report) {
  const Json counts = toy::to_json(report.profile);
  Json::Items kernels = counts["kernels"].items();
  for (int i = 0; i < static_cast<int>(kernels.size()); ++i) {
    std::vector<Finding> own;
    std::copy_if(report.findings.begin(), report.findings.end(), std::back_inserter(own),
                 [&](const Finding& finding) { return finding.kernel == i; });
    kernels[i] = kernels[i].with(
        {{"occupancy",
          occupancy_json(occupancy_of(report.profile.kernels[i], report.architecture))},
         {"findings", findings_json(report, own)}});
  }
  const ProfileTotals totals = totals_of(report.profile, report.architecture);
  return Json::object({{"format", 1},
                       {"subject", report.subject},
                       {"architecture", report.architecture.name},
                       {"findings", findings_json(report, report.worst_findings())},
                       {"warnings", Json::array_of(report.warnings)},
                       {"totals", Json::object({totals.begin(), totals.end()})}})
      .with(counts.members())
      .with({{"kernels", Json::array(kernels)}});
}

}  // namespace toy::mylab
