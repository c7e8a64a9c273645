// mylab compare: A against B, in interleaved runs.
#include <fmt/format.h>

#include "common/statistics.hpp"
#include "common/text.hpp"
#include "lab/experiments/runs.hpp"

namespace toy::lab {
namespace {

// A side's own settings replace the common ones.
Setup side(const Plan& plan, const std::string& text) {
  const bool one_file = fs::is_regular_file(text) ||
                        (text.rfind("TOY=", 0) == 0 && fs::is_regular_file(text.substr(4)));
  Axes axes = parse_axes(one_file ? std::vector{text} : split(text, ' '));
  for (const auto& [name, values] : parse_axes(plan.words)) suggest(axes, name, values);
  return single_setup(axes, "compare");
}

void measure(Experiment& experiment) {
  const Plan& plan = experiment.plan();
  const std::vector<Batch> batches =
      pairs_of({side(plan, plan.a), "A"}, {side(plan, plan.b), "B"}, plan.rounds);
  experiment.run({batches.front()});
  const Json& runs = experiment.record()["runs"];
  if (std::all_of(runs.begin(), runs.end(), succeeded))
    experiment.run({batches.begin() + 1, batches.end()});
}

// By what was compiled in, so that a switch which only restates a default is no difference.
std::vector<std::string> differences(const Json& a, const Json& b) {
  std::vector<std::string> names;
  for (const char* name : {"TOY", "INPUT", "OPERATIONS"}) {
    if (a["setup"][name] != b["setup"][name]) names.emplace_back(name);
  }
  for (const auto& setting : a["report"]["settings"].items()) {
    const Json& other = b["report"]["settings"][setting.key()];
    if (!setting.value().is_null() && !other.is_null() && setting.value() != other)
      names.push_back(setting.key());
  }
  return names;
}

void analyse(Json& record) {
  const std::vector<Json> a = runs_in_role(record, "A");
  const std::vector<Json> b = runs_in_role(record, "B");
  if (a.empty() || b.empty()) return;
  const std::vector<std::string> names = varying(record, {a[0], b[0]});
  const Pairs pairs = paired_times(record, "A", "B");
  for (const auto& [runs, times] : {std::tie(a, pairs.a_ms), std::tie(b, pairs.b_ms)}) {
    const std::string label = label_of(runs[0], names);
    Json row{{"side", runs[0]["role"]},
             {"settings", label.empty() ? "as given" : label},
             {"runs", runs.size()}};
    if (!times.empty())
      row.update({{"median_ms", median(times)}, {"spread_%", 100 * spread(times)}});
    const auto failed = std::find_if_not(runs.begin(), runs.end(), succeeded);
    row["check"] = failed == runs.end() ? "pass" : (*failed)["failure"];
    record["table"].push_back(row);
  }
  if (!pairs.ratio) {
    record["findings"].push_back(
        "No verdict: that takes two rounds or more, and every run must pass its check.");
    return;
  }

  const Ratio& ratio = *pairs.ratio;
  record["summary"] = {{"verdict", ratio.verdict()}, {"ratio", ratio.estimate},
                       {"low", ratio.low},           {"high", ratio.high},
                       {"confidence", confidence},   {"a_ms", pairs.a_ms},
                       {"b_ms", pairs.b_ms}};
  record["findings"].push_back(
      fmt::format("B takes {:#.4g} times as long as A ({} interval: {:#.4g} to {:#.4g}).",
                  ratio.estimate, format_percent(confidence), ratio.low, ratio.high));
  record["findings"].push_back(
      ratio.shows_difference()
          ? fmt::format("Verdict: B is {}.", ratio.verdict())
          : "Verdict: no difference shown. More --rounds would narrow the interval.");
  if (const std::vector<std::string> changed = differences(a[0], b[0]); changed.size() > 1) {
    record["warnings"].push_back("more than one thing differs (" + join(changed, ", ") +
                                 "), so the result cannot say which one matters");
  }
}

}  // namespace

const Method compare_method{measure, analyse};

}  // namespace toy::lab
