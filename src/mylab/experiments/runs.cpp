#include "mylab/experiments/runs.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "mylab/build/launcher.hpp"

namespace toy::mylab {
namespace {

std::optional<Report> readable_report(const std::optional<Json>& json, std::string& output) {
  try {
    if (json) return report_from(*json);
  } catch (const InputError& error) {
    output += error.what() + std::string("\n");
  }
  return std::nullopt;
}

std::string ignored_switch(const Run& run) {
  const Switches& compiled = run.report->settings;
  for (const auto& [name, asked] : run.setup.switches) {
    if (compiled.count(name) == 0 || compiled.at(name) != asked)
      return "the source ignores " + join({name, asked}, "=");
  }
  return "";
}

}  // namespace

void add_outcome(Run& run, const Finished& finished, const std::optional<Json>& report) {
  run.output = (finished.out + finished.err).substr(0, 1 << 16);
  run.report = readable_report(report, run.output);
  if (!finished.ok()) {
    run.failure =
        holds(finished.err, "out of host memory") ? "ran out of memory" : describe_ending(finished);
  } else if (!run.report || !run.report->check.passed) {
    run.failure = "ended without a checked result";
  } else if (run.failure = ignored_switch(run); !run.succeeded()) {
    run.output = "This row was rejected, and its times left out: " + run.failure + ".\n";
  }
  if (!run.report) return;
  Json& json = run.report->json;
  json = json.without("command");  // it names the cache, and the run has the command to type
  if (run.succeeded()) return;
  run.report = report_from(json.with({{"kernels", nullptr},
                                      {"complete", nullptr},
                                      {"limit", nullptr},
                                      {"once_ms", nullptr},
                                      {"estimate", nullptr}}));
}

Runs all_runs(const Record& record) {
  Runs runs;
  for (const Run& run : record.runs) runs.push_back(&run);
  return runs;
}

Runs runs_in_role(const Record& record, const std::string& role) {
  Runs runs;
  for (const Run& run : record.runs) {
    if (run.role == role) runs.push_back(&run);
  }
  return runs;
}

bool all_succeeded(const Record& record) {
  return std::all_of(record.runs.begin(), record.runs.end(),
                     [](const Run& run) { return run.succeeded(); });
}

std::vector<std::string> varying(const Record& record, const Runs& runs) {
  Axes axes = parse_axes(record.plan.words);
  for (const std::string& name : setting_names()) suggest(axes, name, {});
  std::vector<std::string> names;
  for (const auto& axis : axes) {
    const auto differs = [&](const Run* run) {
      return run->setup.get(axis.first) != runs[0]->setup.get(axis.first);
    };
    if (axis.second.size() > 1 || std::any_of(runs.begin(), runs.end(), differs))
      names.push_back(axis.first);
  }
  return names;
}

std::string label_of(const Run& run, const std::vector<std::string>& names) {
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    const std::string value = run.setup.get(name);
    if (!value.empty())
      parts.push_back(name == "INPUT" || name == "TOY" ? value : join({name, value}, "="));
  }
  return join(parts, " ");
}

Row setting_cells(const Run& run, const std::vector<std::string>& names) {
  Row cells;
  for (const std::string& name : names) cells.emplace_back(name, run.setup.get(name));
  return cells;
}

std::string check_cell(const Run& run) { return run.succeeded() ? "pass" : run.failure; }

std::vector<Batch> pairs_of(const Request& a, const Request& b, int rounds) {
  check_run_count(2.0 * rounds);
  std::vector<Batch> batches;
  for (int round = 0; round < rounds; ++round) {
    batches.push_back(round % 2 == 0 ? Batch{a, b} : Batch{b, a});
    for (Request& request : batches.back()) request.round = round;
  }
  return batches;
}

Pairs paired_times(const Record& record, const Runs& a, const Runs& b) {
  // Code that is wrong only sometimes is still wrong.
  const auto is_timed = [](const Run* run) { return run->is_timed(); };
  if (!std::all_of(a.begin(), a.end(), is_timed) || !std::all_of(b.begin(), b.end(), is_timed))
    return {};
  std::map<int, double> b_ms;
  for (const Run* run : b) b_ms[run->round] = record.times_of(*run).median_ms;
  Pairs pairs;
  for (const Run* run : a) {
    if (b_ms.count(run->round) == 0) continue;
    pairs.a_ms.push_back(record.times_of(*run).median_ms);
    pairs.b_ms.push_back(b_ms[run->round]);
  }
  if (pairs.a_ms.size() >= 2) pairs.ratio = paired_ratio(pairs.a_ms, pairs.b_ms);
  return pairs;
}

}  // namespace toy::mylab
