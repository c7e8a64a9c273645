#include "mylab/experiments/kinds.hpp"

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "matrix/recipe.hpp"

namespace toy::mylab {
namespace {

std::vector<std::string> common_warnings(const Record& record) {
  std::set<std::string> warnings(record.notices.begin(), record.notices.end());
  for (const Run& run : record.runs) {
    if (!run.succeeded()) {
      warnings.insert(
          format("{}: {}. commands.txt has its output", printable(run.command), run.failure));
      continue;
    }
    if (!run.report) continue;
    const Report& report = *run.report;
    for (const std::string& doubt : report.doubts) warnings.insert(printable(doubt));
    if (report.check.proves_little) {
      warnings.insert(
          "a check proves little: most results would be the same with one operation fewer");
    }
    if (report.device.name != record.device.name)
      warnings.insert("the runs went to different kinds of GPU");
    if (record.inputs.at(run.setup.input) == "recipe")
      warnings.insert(
          empty_columns_warning(parse_recipe(run.setup.input), report.matrix.empty_columns));
  }
  warnings.erase("");
  return {warnings.begin(), warnings.end()};
}

}  // namespace

const ExperimentKind& kind_named(const std::string& name) {
  for (const ExperimentKind* kind : {&sweep_kind, &compare_kind, &compare_programs_kind,
                                     &roofline_kind, &tune_kind, &timeline_kind, &device_kind}) {
    if (name == kind->name) return *kind;
  }
  throw InputError("this mylab knows no experiment called " + excerpt(name));
}

Analysis analyse(const Record& record) {
  Analysis analysis;
  analysis.warnings = common_warnings(record);
  kind_named(record.plan.experiment).analyse(record, analysis);
  const auto any_run = [&](const auto& test) {
    return std::any_of(record.runs.begin(), record.runs.end(), test);
  };
  if (any_run(
          [](const Run& run) { return run.succeeded() && (run.is_estimated() || !run.report); })) {
    const std::string card = shown_name(record.plan.card);
    analysis.summary.emplace_back("estimated_for", card);
    analysis.findings.push_back("The times are a model's estimates for " + card +
                                ", not measurements.");
  }
  if (any_run([](const Run& run) { return run.report && run.report->has_sampled_blocks; })) {
    analysis.findings.emplace_back(
        "Runs with much work are estimated from a sample of their blocks. commands.txt says what "
        "was checked in each run.");
  }
  return analysis;
}

}  // namespace toy::mylab
