// mylab compare: A against B, in interleaved runs.
#include <algorithm>

#include "common/format.hpp"
#include "common/statistics.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// A side's own settings replace the common ones.
Setup side(const Plan& plan, const std::string& text) {
  const bool one_file = fs::is_regular_file(text) ||
                        (starts_with(text, "TOY=") && fs::is_regular_file(text.substr(4)));
  Axes axes = parse_axes(one_file ? std::vector{text} : split(text, ' '));
  for (const auto& [name, values] : parse_axes(plan.words)) suggest(axes, name, values);
  return single_setup(axes, "compare");
}

void measure_compare(Experiment& experiment) {
  const Plan& plan = experiment.plan();
  const std::vector<Batch> batches =
      pairs_of({side(plan, plan.a), "A"}, {side(plan, plan.b), "B"}, plan.rounds);
  experiment.run({batches.front()});
  // An estimate is the same in every round.
  if (all_succeeded(experiment.record()) && !experiment.estimates())
    experiment.run({batches.begin() + 1, batches.end()});
}

// By what was compiled in, so that a switch which only restates a default is no difference.
std::vector<std::string> differences(const Run& a, const Run& b) {
  const auto as_compiled = [](const Run& run) {
    Setup setup = run.setup;
    setup.switches = run.report->settings;
    return setup;
  };
  const Setup first = as_compiled(a);
  const Setup second = as_compiled(b);
  std::vector<std::string> names;
  for (const std::string& name : setting_names()) {
    if (!first.get(name).empty() && !second.get(name).empty() &&
        first.get(name) != second.get(name))
      names.push_back(name);
  }
  return names;
}

Row side_row(const Runs& runs, const std::vector<double>& times_ms,
             const std::vector<std::string>& names) {
  const std::string label = label_of(*runs[0], names);
  Row row{{"side", runs[0]->role},
          {"settings", label.empty() ? "as given" : label},
          {"runs", static_cast<Index>(runs.size())}};
  if (!times_ms.empty())
    row.insert(row.end(), {{"median_ms", median(times_ms)}, {"spread_%", 100 * spread(times_ms)}});
  const auto failed =
      std::find_if(runs.begin(), runs.end(), [](const Run* run) { return !run->succeeded(); });
  row.emplace_back("check", check_cell(failed == runs.end() ? *runs[0] : **failed));
  return row;
}

void judge_times(const Pairs& pairs, const Ratio& ratio, Analysis& analysis) {
  analysis.summary = {{"verdict", ratio.verdict()},
                      {"ratio", ratio.estimate},
                      {"low", ratio.low},
                      {"high", ratio.high},
                      {"confidence", confidence},
                      {"a_ms", Json::array_of(pairs.a_ms)},
                      {"b_ms", Json::array_of(pairs.b_ms)}};
  analysis.findings = {
      format("B takes {:#.4g} times as long as A ({} interval: {:#.4g} to {:#.4g}).",
             ratio.estimate, format_percent(confidence), ratio.low, ratio.high),
      ratio.shows_difference()
          ? format("Verdict: B is {}.", ratio.verdict())
          : "Verdict: no difference shown. More --rounds would narrow the interval."};
}

void analyse_compare(const Record& record, Analysis& analysis) {
  const Runs a = runs_in_role(record, "A");
  const Runs b = runs_in_role(record, "B");
  if (a.empty() || b.empty()) return;
  const std::vector<std::string> names = varying(record, {a[0], b[0]});
  const Pairs pairs = paired_times(record, a, b);
  analysis.table = {side_row(a, pairs.a_ms, names), side_row(b, pairs.b_ms, names)};
  if (a[0]->is_estimated() && b[0]->is_estimated()) {
    for (Row& row : analysis.table) {
      const EstimatedTime& estimate =
          record.estimate_of(&row == &analysis.table.front() ? *a[0] : *b[0]);
      row.insert(row.end() - 1,
                 {{"estimate_ms", estimate.ms}, {"estimated_limit", estimate.limit}});
    }
    judge_estimates(record.ms_of(*a[0]), record.ms_of(*b[0]), analysis);
  } else if (pairs.ratio) {
    judge_times(pairs, *pairs.ratio, analysis);
  } else {
    analysis.findings = {
        record.device.emulated
            ? "No verdict: both runs must pass their checks."
            : "No verdict: that takes two rounds or more, and every run must pass its check."};
    return;
  }
  if (const std::vector<std::string> changed = differences(*a[0], *b[0]); changed.size() > 1) {
    analysis.warnings.push_back("more than one thing differs (" + join(changed, ", ") +
                                "), so the result cannot say which one matters");
  }
}

}  // namespace

void judge_estimates(double a_ms, double b_ms, Analysis& analysis) {
  const double ratio = b_ms / a_ms;
  const bool is_decided = ratio > estimate_error || 1 / ratio > estimate_error;
  const char* verdict = !is_decided ? "undecided" : ratio < 1 ? "faster" : "slower";
  analysis.summary = {{"verdict", verdict}, {"estimated_ratio", ratio}, {"error", estimate_error}};
  analysis.findings = {
      format("By the estimates, B takes {} times as long as A.", three_digits(ratio)),
      is_decided ? format("Verdict: B is {}, by the estimates.", verdict)
                 : format("Verdict: undecided. The model can tell two times apart only if one is "
                          "more than {} times the other.",
                          estimate_error)};
}

const ExperimentKind compare_kind{"compare", measure_compare, analyse_compare};

}  // namespace toy::mylab
