// mylab compare, for two programs that have their own main(). It compares their estimates.
#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/runs.hpp"
#include "report/estimate.hpp"

namespace toy::mylab {
namespace {

void measure_programs(Experiment& experiment) {
  experiment.run_program(experiment.plan().a, "A");
  experiment.run_program(experiment.plan().b, "B");
}

// A program's copies are mostly those that set it up, so by default only the kernels count.
void analyse_programs(const Record& record, Analysis& analysis) {
  const std::string counted_ms =
      record.plan.boundary == Step::kernels ? "estimate.kernels_ms" : "estimate.complete_ms";
  std::vector<double> estimates_ms;
  for (const Run& run : record.runs) {
    Row& row = analysis.table.emplace_back(Row{{"side", run.role}, {"settings", run.setup.toy}});
    if (run.succeeded()) {
      estimates_ms.push_back(run.profile.at(counted_ms));
      row.emplace_back("estimate_ms", estimates_ms.back());
    }
    row.emplace_back("ending", run.succeeded() ? "status 0, no fault" : run.failure);
  }
  if (estimates_ms.size() < 2) {
    analysis.findings = {
        "No verdict: both programs must run a kernel, have no fault, and exit with status 0."};
    return;
  }
  judge_estimates(estimates_ms[0], estimates_ms[1], analysis);
  if (1e3 * std::max(estimates_ms[0], estimates_ms[1]) < short_kernels_us)
    analysis.findings.push_back(
        format("{}, and the other program may then be faster.", short_kernels_notice));
  analysis.findings.emplace_back(
      record.plan.boundary == Step::kernels
          ? "Each estimate is the sum of a program's kernels. --boundary complete adds launches "
            "and copies."
          : "Each estimate has a program's launches, kernels and copies, without its host code.");
  analysis.findings.emplace_back(
      "Nothing has checked that both programs compute the same results.");
}

}  // namespace

const ExperimentKind compare_programs_kind{"compare-programs", measure_programs, analyse_programs};

}  // namespace toy::mylab
