// mylab sweep: every combination of the settings given, once.
#include <fmt/format.h>

#include "common/text.hpp"
#include "lab/experiments/runs.hpp"

namespace toy::lab {
namespace {

// Two processes with the same settings differ by about this much, however steady each is.
constexpr double least_noise = 0.03;

void measure(Experiment& experiment) {
  std::vector<Batch> batches;
  for (const Setup& setup : combinations(parse_axes(experiment.plan().words)))
    batches.push_back({{setup}});
  experiment.run(batches);
}

Json row_for(const Json& record, const Json& run, const std::vector<std::string>& names) {
  Json row = setting_cells(run, names.empty() ? std::vector<std::string>{"TOY"} : names);
  const bool complete = record["plan"]["boundary"] == "complete";
  if (is_timed(run)) {
    const Json& times = times_of(record, run);
    row["median_ms"] = times["median_ms"];
    if (!times["spread"].is_null()) row["spread_%"] = 100 * times["spread"].get<double>();
    row["GFLOP/s"] = times["gflops"];
    row["GB/s"] = times["gbs"];
    if (!complete) row["limit"] = run["report"]["limit"]["kind"];
  }
  if (succeeded(run)) {
    const Json& counts = run["report"]["counts"][complete ? "complete" : "kernels"];
    for (const char* count : {"launches", "streams", "blocks", "threads"})
      row[count] = counts[count];
    if (counts["graph_launches"] > 0) row["graph_launches"] = counts["graph_launches"];
    if (complete)
      row["copies"] = counts["copies_in"].get<Index>() + counts["copies_out"].get<Index>();
  }
  row["check"] = succeeded(run) ? "pass" : run["failure"];
  return row;
}

// Marks the fastest of these rows, and those that noise cannot tell from it.
void mark_best(Json& record, const std::vector<std::size_t>& members,
               const std::vector<std::string>& names, const char* by) {
  Json& table = record["table"];
  const auto cost = [&](std::size_t i) {
    return by == std::string("median_ms") ? table[i][by].get<double>()
                                          : 1 / table[i][by].get<double>();
  };
  const auto [best, worst] = std::minmax_element(members.begin(), members.end(),
                                                 [&](auto a, auto b) { return cost(a) < cost(b); });
  Index close = 0;
  for (const std::size_t i : members) {
    const double noise = std::max(
        least_noise, (table[i].value("spread_%", 0.0) + table[*best].value("spread_%", 0.0)) / 100);
    const bool is_close = i != *best && cost(i) <= cost(*best) * (1 + noise);
    table[i]["mark"] = i == *best ? "best" : is_close ? "close" : "";
    close += is_close;
  }
  std::string finding =
      fmt::format("Best{}: {}, at {} {}.", by == std::string("median_ms") ? "" : " rate",
                  label_of(record["runs"][*best], names), three_digits(table[*best][by]),
                  by == std::string("median_ms") ? "ms" : by);
  if (std::isfinite(cost(*worst)))
    finding +=
        fmt::format(" The worst is {} times as slow.", three_digits(cost(*worst) / cost(*best)));
  if (close > 0)
    finding += fmt::format(" Within noise of the best: {} (mylab compare can decide).",
                           counted(close, "row"));
  record["findings"].push_back(finding);
}

void analyse(Json& record) {
  const std::vector<Json> runs = record["runs"];
  const std::vector<std::string> names = varying(record, runs);
  record["summary"]["axes"] = names;
  // Times compare only within the same work. Where each row does other work, rates do.
  std::map<std::string, std::vector<std::size_t>> same_work;
  std::vector<std::size_t> timed;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    record["table"].push_back(row_for(record, runs[i], names));
    if (!is_timed(runs[i])) continue;
    same_work[label_of(runs[i], {"INPUT", "OPERATIONS"})].push_back(i);
    timed.push_back(i);
  }
  if (timed.size() > 1 && same_work.size() == timed.size())
    mark_best(record, timed, names, "GFLOP/s");
  for (const auto& group : same_work) {
    if (group.second.size() > 1) mark_best(record, group.second, names, "median_ms");
  }
  if (record["device"]["backend"] == "cpu")
    record["findings"].push_back(
        "There are no times without a GPU. The checks and the counts hold on any machine.");
}

}  // namespace

const Method sweep_method{measure, analyse, false};

}  // namespace toy::lab
