// mylab tune: the best block size and unrolling for each case (an input at an operation count),
// and what one fixed choice for all of them loses.
//
// The fastest of many noisy times is partly luck. So every loss that is reported comes from a
// rematch: fresh pairs of runs, of a case's winner against the very choice in question.
#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/statistics.hpp"
#include "common/text.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// A smaller loss is not worth a second version of the code.
constexpr double negligible = 1.03;

const std::vector<std::string> case_names{"INPUT", "OPERATIONS"};

std::string choice_of(const Run& run) { return label_of(run, {"MU3", "UNROLL"}); }

struct TunedCase {
  std::string label;
  Runs runs;  // that were timed, fastest first

  const Run& winner() const { return *runs[0]; }
  // Null if that choice failed here.
  const Run* with(const std::string& choice) const {
    const auto run = std::find_if(runs.begin(), runs.end(),
                                  [&](const Run* one) { return choice_of(*one) == choice; });
    return run == runs.end() ? nullptr : *run;
  }
};
using TunedCases = std::vector<TunedCase>;

TunedCases cases_of(const Record& record) {
  TunedCases cases;
  for (const Run* run : runs_in_role(record, "search")) {
    if (!record.has_ms(*run)) continue;
    const std::string label = label_of(*run, case_names);
    auto known = std::find_if(cases.begin(), cases.end(),
                              [&](const TunedCase& other) { return other.label == label; });
    if (known == cases.end()) known = cases.insert(known, {label, {}});
    known->runs.push_back(run);
  }
  for (TunedCase& one : cases) {
    std::stable_sort(one.runs.begin(), one.runs.end(), [&](const Run* a, const Run* b) {
      return record.ms_of(*a) < record.ms_of(*b);
    });
  }
  return cases;
}

// Only among the same OPERATIONS is the input all that differs.
std::map<int, TunedCases> by_operations(const TunedCases& cases) {
  std::map<int, TunedCases> groups;
  for (const TunedCase& one : cases) groups[one.winner().setup.operations].push_back(one);
  return groups;
}

double loss_of(const Record& record, const TunedCase& one, const Run* run) {
  if (run == nullptr) return HUGE_VAL;
  return record.ms_of(*run) / record.ms_of(one.winner());
}

struct Compromise {
  std::string choice;
  double worst_loss = HUGE_VAL;
};

// The choice whose worst loss over these cases is smallest.
Compromise compromise_for(const Record& record, const TunedCases& cases) {
  Compromise best;
  for (const Run* candidate : cases.front().runs) {
    Compromise next{choice_of(*candidate), 1};
    for (const TunedCase& one : cases)
      next.worst_loss = std::max(next.worst_loss, loss_of(record, one, one.with(next.choice)));
    if (next.worst_loss < best.worst_loss) best = next;
  }
  return best;
}

// A winner meets the fixed choice, or the runner-up if it is the fixed choice itself.
const Run* rival_for(const TunedCase& one, const std::string& fixed) {
  if (choice_of(one.winner()) != fixed) return one.with(fixed);
  return one.runs.size() > 1 ? one.runs[1] : nullptr;
}

// The roles in a case's first rematch, and in its second.
using Roles = std::pair<std::string, std::string>;
std::array<Roles, 2> roles_in(const TunedCase& one) {
  return {Roles{"winner of " + one.label, "rival in " + one.label},
          Roles{"again the winner of " + one.label, "shared choice in " + one.label}};
}

// Empty if the winner has not met that rival.
Pairs rematch_against(const Record& record, const TunedCase& one, const Run* rival) {
  for (const auto& [winner_role, rival_role] : roles_in(one)) {
    const Runs rivals = runs_in_role(record, rival_role);
    if (rival != nullptr && !rivals.empty() && choice_of(*rivals[0]) == choice_of(*rival))
      return paired_times(record, runs_in_role(record, winner_role), rivals);
  }
  return {};
}

void search_choices(Experiment& experiment) {
  Axes axes = parse_axes(experiment.plan().words);
  suggest(axes, "OPERATIONS", {"4", "256"});
  suggest(axes, "MU3", {"64", "128", "256", "512", "1024"});
  suggest(axes, "UNROLL", {"automatic", "1", "4", "16", "64"});
  double cases = 1;
  for (const auto& [name, values] : axes) {
    if (name == "INPUT" || name == "OPERATIONS") {
      cases *= static_cast<double>(values.size());
    } else if (values.size() > 1 && name != "MU3" && name != "UNROLL") {
      throw InputError("tune takes one " + name + ": mylab sweep takes several");
    }
  }
  check_run_count(count_combinations(axes) + 4 * cases * experiment.plan().rounds);
  std::vector<Batch> batches;
  for (const Setup& setup : combinations(axes)) batches.push_back({{setup, "search"}});
  experiment.run(batches);
}

void measure_tune(Experiment& experiment) {
  search_choices(experiment);
  const Record& record = experiment.record();
  const TunedCases cases = cases_of(record);
  if (cases.empty() || experiment.estimates()) return;  // An estimate has no luck.
  std::vector<Batch> batches;
  const auto add_rematch = [&](const TunedCase& one, const Run& rival, const Roles& roles) {
    const std::vector<Batch> pairs = pairs_of({one.winner().setup, roles.first},
                                              {rival.setup, roles.second}, record.plan.rounds);
    batches.insert(batches.end(), pairs.begin(), pairs.end());
  };
  const std::string fixed = compromise_for(record, cases).choice;
  for (const auto& [operations, group] : by_operations(cases)) {
    const std::string shared = compromise_for(record, group).choice;
    for (const TunedCase& one : group) {
      const Run* rival = rival_for(one, fixed);
      if (rival != nullptr) add_rematch(one, *rival, roles_in(one)[0]);
      const Run* second = one.with(shared);
      if (second != nullptr && second != rival && loss_of(record, one, second) > negligible)
        add_rematch(one, *second, roles_in(one)[1]);
    }
  }
  experiment.run(batches);
}

Row estimated_row(const Record& record, const TunedCase& one, const std::string& fixed) {
  const auto is_close = [&](const Run* run) { return loss_of(record, one, run) <= estimate_error; };
  const Run* with_fixed = one.with(fixed);
  Row row = setting_cells(one.winner(), case_names);
  row.insert(
      row.end(),
      {{"best", choice_of(one.winner())},
       {"estimate_ms", record.ms_of(one.winner())},
       {"worst_choice_loses_%", 100 * (loss_of(record, one, one.runs.back()) - 1)},
       {"fixed_choice_loses_%",
        with_fixed == nullptr ? Json() : Json(100 * (loss_of(record, one, with_fixed) - 1))},
       {"others_within_error", std::count_if(one.runs.begin() + 1, one.runs.end(), is_close)}});
  return row;
}

Row tune_row(const Record& record, const TunedCase& one, const std::string& fixed) {
  const Pairs fresh = rematch_against(record, one, rival_for(one, fixed));
  const bool is_fixed = choice_of(one.winner()) == fixed;
  const std::string rival = is_fixed ? "the runner-up" : "the fixed choice";
  Row row = setting_cells(one.winner(), case_names);
  row.insert(row.end(),
             {{"best", choice_of(one.winner())},
              {"median_ms", fresh.ratio ? median(fresh.a_ms) : record.ms_of(one.winner())},
              {"worst_choice_loses_%", 100 * (loss_of(record, one, one.runs.back()) - 1)},
              {"fixed_choice_loses_%", is_fixed      ? Json(0.0)
                                       : fresh.ratio ? Json(100 * (fresh.ratio->estimate - 1))
                                                     : Json()},
              {"in_fresh_runs", !fresh.ratio            ? "not confirmed"
                                : fresh.ratio->low > 1  ? "beats " + rival
                                : fresh.ratio->high < 1 ? "loses to " + rival
                                                        : "ties with " + rival}});
  return row;
}

std::string effect_of_input(const Record& record, const TunedCases& group) {
  const Compromise shared = compromise_for(record, group);
  if (shared.worst_loss <= negligible) {
    return format("makes no difference: {} is within {} of the best choice for each input",
                  shared.choice, format_percent(shared.worst_loss - 1));
  }
  if (record.device.emulated) {
    return format(
        "{}: {} is the best single choice for all inputs, and loses an estimated {} on one input",
        shared.worst_loss > estimate_error ? "matters"
                                           : "makes no difference that the model can tell",
        shared.choice, format_percent(shared.worst_loss - 1));
  }
  double confirmed_loss = 1;
  for (const TunedCase& one : group) {
    const std::optional<Ratio> ratio = rematch_against(record, one, one.with(shared.choice)).ratio;
    if (ratio && ratio->low > 1) confirmed_loss = std::max(confirmed_loss, ratio->estimate);
  }
  if (confirmed_loss <= negligible) return "makes no difference that fresh runs confirm";
  return format(
      "matters: {} is the best single choice for all inputs, and loses {} on one input in fresh "
      "runs",
      shared.choice, format_percent(confirmed_loss - 1));
}

void analyse_tune(const Record& record, Analysis& analysis) {
  const TunedCases cases = cases_of(record);
  if (cases.empty()) return;
  const std::string fixed = compromise_for(record, cases).choice;
  for (const TunedCase& one : cases) {
    analysis.table.push_back(
        (record.device.emulated ? estimated_row : tune_row)(record, one, fixed));
    if (one.winner().report->kernels.counts.launches > 1 &&
        (record.device.emulated ? record.estimate_of(one.winner()).limit
                                : one.winner().report->limit) == "launches") {
      analysis.warnings.push_back(
          one.label +
          " is limited by launches, so MU3 and UNROLL make little difference: try MU5=whole");
    }
  }
  for (const auto& [operations, group] : by_operations(cases)) {
    if (group.size() < 2) continue;
    analysis.findings.push_back(
        format("At OPERATIONS={} the input {}.", operations, effect_of_input(record, group)));
  }
  if (fixed.empty()) return;
  const Setup& setup = cases[0].with(fixed)->setup;
  analysis.summary = {{"MU3", setup.get("MU3")}, {"UNROLL", setup.get("UNROLL")}};
  analysis.findings.push_back(
      format("The fixed choice that loses least is {}. To keep it, set these lines in {}:\n"
             "#define MU3 {}\n#define UNROLL {}",
             fixed, setup.toy, setup.get("MU3"), setup.get("UNROLL")));
}

}  // namespace

const ExperimentKind tune_kind{"tune", measure_tune, analyse_tune};

}  // namespace toy::mylab
