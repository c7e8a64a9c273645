#include "lab/experiments/runs.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace toy::lab {
namespace {

std::string setting_of(const Json& run, const std::string& name) {
  return run.at("setup").value(name, "");
}

std::string ignored_switch(const Json& run, const Json& report) {
  for (const auto& [name, asked] : switches_of(run.at("setup"))) {
    if (report.at("settings").at(name) != asked)
      return "the source ignores " + join({name, asked}, "=");
  }
  return "";
}

}  // namespace

void add_outcome(Json& run, const Finished& finished, Json report) {
  run["output"] = (finished.out + finished.err).substr(0, 1 << 16);
  const bool has_report = report.is_object() && report.contains("check");
  if (!finished.ok()) {
    run["failure"] = describe_ending(finished);
  } else if (!has_report || report["check"].value("status", "") != "pass") {
    run["failure"] = "ended without a checked result";
  } else if (const std::string ignored = ignored_switch(run, report); !ignored.empty()) {
    run["output"] = "This row was rejected, and its times left out: " + ignored + ".\n";
    run["failure"] = ignored;
  } else {
    run["failure"] = "";
  }
  if (!has_report) return;
  report.erase("command");  // it names the cache, and the run has the command to type
  if (!succeeded(run))
    report["kernels"] = report["complete"] = report["limit"] = report["once_ms"] = nullptr;
  run["report"] = report;
}

bool is_timed(const Json& run) {
  return succeeded(run) && !run.at("report").at("kernels").is_null();
}

const Json& times_of(const Json& record, const Json& run) {
  return run.at("report").at(record.at("plan").at("boundary").get<std::string>());
}

double median_ms_of(const Json& record, const Json& run) {
  return times_of(record, run).at("median_ms");
}

std::vector<Json> runs_in_role(const Json& record, const std::string& role) {
  std::vector<Json> runs;
  for (const Json& run : record.at("runs")) {
    if (run.at("role") == role) runs.push_back(run);
  }
  return runs;
}

std::vector<std::string> varying(const Json& record, const std::vector<Json>& runs) {
  Axes axes = parse_axes(record.at("plan").at("words"));
  for (const char* name :
       {"TOY", "INPUT", "OPERATIONS", "MU1", "MU2", "MU3", "MU4", "MU5", "UNROLL"})
    suggest(axes, name, {});
  std::vector<std::string> names;
  for (const auto& axis : axes) {
    const auto differs = [&](const Json& run) {
      return setting_of(run, axis.first) != setting_of(runs[0], axis.first);
    };
    if (axis.second.size() > 1 || std::any_of(runs.begin(), runs.end(), differs))
      names.push_back(axis.first);
  }
  return names;
}

std::string label_of(const Json& run, const std::vector<std::string>& names) {
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    const std::string value = setting_of(run, name);
    if (!value.empty())
      parts.push_back(name == "INPUT" || name == "TOY" ? value : join({name, value}, "="));
  }
  return join(parts, " ");
}

Json setting_cells(const Json& run, const std::vector<std::string>& names) {
  Json cells = Json::object();
  for (const std::string& name : names) cells[name] = setting_of(run, name);
  return cells;
}

std::vector<Batch> pairs_of(const Request& a, const Request& b, int rounds) {
  std::vector<Batch> batches;
  for (int round = 0; round < rounds; ++round) {
    batches.push_back(round % 2 == 0 ? Batch{a, b} : Batch{b, a});
    for (Request& request : batches.back()) request.round = round;
  }
  return batches;
}

Pairs paired_times(const Json& record, const std::string& role_a, const std::string& role_b) {
  Pairs pairs;
  const std::vector<Json> others = runs_in_role(record, role_b);
  for (const Json& a : runs_in_role(record, role_a)) {
    for (const Json& b : others) {
      // Code that is wrong only sometimes is still wrong.
      if (!is_timed(a) || !is_timed(b)) return {};
      if (a.at("round") != b.at("round")) continue;
      pairs.a_ms.push_back(median_ms_of(record, a));
      pairs.b_ms.push_back(median_ms_of(record, b));
    }
  }
  if (pairs.a_ms.size() >= 2) pairs.ratio = paired_ratio(pairs.a_ms, pairs.b_ms);
  return pairs;
}

}  // namespace toy::lab
