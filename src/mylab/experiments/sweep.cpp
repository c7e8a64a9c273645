// mylab sweep: every combination of the settings given, once.
#include <algorithm>
#include <cmath>

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// Two processes with the same settings differ by about this much, however steady each is.
constexpr double least_noise = 0.03;

void measure_sweep(Experiment& experiment) {
  std::vector<Batch> batches;
  for (const Setup& setup : combinations(parse_axes(experiment.plan().words)))
    batches.push_back({{setup}});
  experiment.run(batches);
}

void add_profile_cells(const ProfileTotals& totals, Row& row) {
  const auto count = [&](const std::string& name) {
    return totals.count(name) > 0 ? totals.at(name) : 0;
  };
  const auto both = [&](const std::string& memory, const std::string& name) {
    return count(memory + "_loads." + name) + count(memory + "_stores." + name);
  };
  const double sectors = both("global", "sectors");
  row.insert(row.end(), {{"sectors", static_cast<Index>(sectors)},
                         {"bytes_used_%", 100 * ratio_of(both("global", "bytes"), 32 * sectors)}});
  if (const double wavefronts = both("shared", "wavefronts"); wavefronts > 0)
    row.emplace_back("wavefronts", static_cast<Index>(wavefronts));
  row.insert(row.end(), {{"steps", static_cast<Index>(count("divergence.steps"))},
                         {"active_lanes", count("divergence.mean_active_lanes")},
                         {"idle_warps_%", 100 * count("balance.idle_warp_share")},
                         {"occupancy_%", 100 * count("occupancy.share")}});
}

Row settings_of(const Run& run, const std::vector<std::string>& names) {
  return setting_cells(run, names.empty() ? std::vector<std::string>{"TOY"} : names);
}

Row sweep_row(const Record& record, const Run& run, const std::vector<std::string>& names) {
  Row row = settings_of(run, names);
  const bool complete = record.plan.boundary == Step::complete;
  if (run.is_timed()) {
    const Times& times = record.times_of(run);
    row.emplace_back("median_ms", times.median_ms);
    if (times.spread) row.emplace_back("spread_%", 100 * *times.spread);
    row.insert(row.end(), {{"GFLOP/s", times.gflops}, {"GB/s", times.gbs}});
    if (!complete) row.emplace_back("limit", run.report->limit);
  }
  if (run.is_estimated()) {
    const EstimatedTime& estimate = record.estimate_of(run);
    row.insert(row.end(), {{"estimate_ms", estimate.ms},
                           {"estimated_limit", estimate.limit},
                           {"estimated_overlap", estimate.overlap}});
  }
  if (run.succeeded()) {
    const Counts& counts = run.report->of(record.plan.boundary).counts;
    row.insert(row.end(), {{"launches", counts.launches},
                           {"streams", counts.streams},
                           {"blocks", counts.blocks},
                           {"threads", counts.threads}});
    if (counts.graph_launches > 0) row.emplace_back("graph_launches", counts.graph_launches);
    if (complete) row.emplace_back("copies", counts.copies_in + counts.copies_out);
  }
  if (!run.profile.empty()) add_profile_cells(run.profile, row);
  row.emplace_back("check", check_cell(run));
  return row;
}

// With a profile's counts, the table is too wide for a terminal. So the counts get a second table,
// which repeats the settings.
std::vector<Table> with_counts_apart(const Record& record, const std::vector<std::string>& names,
                                     Table table) {
  Table counts;
  for (const Run& run : record.runs) {
    Row& whole = table[counts.size()];
    Row& row = counts.emplace_back(settings_of(run, names));
    Row cells;
    if (!run.profile.empty()) add_profile_cells(run.profile, cells);
    for (const auto& cell : cells) {
      whole.erase(std::find_if(whole.begin(), whole.end(),
                               [&](const auto& other) { return other.first == cell.first; }));
      // Stored records and the chart know the count of instructions as "steps".
      row.emplace_back(cell.first == "steps" ? "instructions" : cell.first, cell.second);
    }
  }
  return {table, counts};
}

enum class Ranking { by_time, by_rate };

// Marks the best of these runs, and those that noise cannot tell from it.
void mark_best(const Record& record, const Runs& runs, const std::vector<std::string>& names,
               Ranking ranking, Analysis& analysis) {
  const auto cost = [&](const Run* run) {
    return record.ms_of(*run) / (ranking == Ranking::by_time ? 1 : run->report->flops);
  };
  const bool are_estimates = record.device.emulated;
  const auto spread_of = [&](const Run* run) { return record.times_of(*run).spread.value_or(0); };
  const auto [best, worst] = std::minmax_element(
      runs.begin(), runs.end(), [&](const Run* a, const Run* b) { return cost(a) < cost(b); });
  Index close = 0;
  for (const Run* run : runs) {
    const double noise = are_estimates ? estimate_error - 1
                                       : std::max(least_noise, spread_of(run) + spread_of(*best));
    const bool is_close = run != *best && cost(run) <= cost(*best) * (1 + noise);
    analysis.table[run - record.runs.data()].emplace_back("mark", run == *best ? "best"
                                                                  : is_close   ? "close"
                                                                               : "");
    close += is_close;
  }
  const double best_ms = record.ms_of(**best);
  const char* at = are_estimates ? "at an estimated" : "at";
  const std::string label = label_of(**best, names);
  std::string finding = ranking == Ranking::by_time
                            ? format("Best: {}, {} {} ms.", label, at, three_digits(best_ms))
                            : format("Best rate: {}, {} {} GFLOP/s.", label, at,
                                     three_digits((*best)->report->flops / best_ms / 1e6));
  const std::string gap = three_digits(cost(*worst) / cost(*best));
  if (std::isfinite(cost(*worst)) && gap != "1.00") {
    finding += ranking == Ranking::by_time
                   ? format(" The worst row is {} times as slow.", gap)
                   : format(" That is {} times the rate of the worst row.", gap);
  }
  if (close > 0) {
    finding += format("\nMarked close: {}. ", counted(close, "row")) +
               (are_estimates ? "The model cannot tell such a row from the best. Only a GPU can."
                              : "Noise could explain such a row's gap to the best. mylab compare "
                                "can decide.");
  }
  analysis.findings.push_back(finding);
}

void analyse_sweep(const Record& record, Analysis& analysis) {
  const std::vector<std::string> names = varying(record, all_runs(record));
  analysis.summary = {{"axes", Json::array_of(names)}};
  // Times compare only within the same work. Where each row does other work, rates do.
  std::map<std::string, Runs> same_work;
  Runs timed;
  for (const Run& run : record.runs) {
    analysis.table.push_back(sweep_row(record, run, names));
    if (!record.has_ms(run)) continue;
    same_work[label_of(run, {"INPUT", "OPERATIONS"})].push_back(&run);
    timed.push_back(&run);
  }
  if (timed.size() > 1 && same_work.size() == timed.size())
    mark_best(record, timed, names, Ranking::by_rate, analysis);
  for (const auto& group : same_work) {
    if (group.second.size() > 1) mark_best(record, group.second, names, Ranking::by_time, analysis);
  }
  const auto has_profile = [](const Run& run) { return !run.profile.empty(); };
  const auto lacks_one = [&](const Run& run) { return run.succeeded() && !has_profile(run); };
  if (std::any_of(record.runs.begin(), record.runs.end(), has_profile)) {
    analysis.parts = with_counts_apart(record, names, analysis.table);
    analysis.findings.push_back(
        format("The second table has the counts of mylab profile. Its occupancy is for {}.",
               record.plan.card.architecture.name));
  }
  if (record.device.emulated && std::any_of(record.runs.begin(), record.runs.end(), lacks_one))
    analysis.findings.emplace_back(
        "Where a row has no counts, its input is too large for a quick profile, or the profile "
        "did not finish. mylab profile can count such a row.");
}

}  // namespace

const ExperimentKind sweep_kind{"sweep", measure_sweep, analyse_sweep};

}  // namespace toy::mylab
