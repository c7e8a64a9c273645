// mylab tune: the best block size and unrolling for each case (an input at an operation count),
// and what one fixed choice for all of them loses.
#include <fmt/format.h>

#include <cmath>

#include "common/error.hpp"
#include "common/statistics.hpp"
#include "common/text.hpp"
#include "lab/experiments/runs.hpp"

namespace toy::lab {
namespace {

// A smaller loss is not worth a second version of the code.
constexpr double negligible = 1.03;

const std::vector<std::string> case_names{"INPUT", "OPERATIONS"};
const std::vector<std::string> choice_names{"MU3", "UNROLL"};

struct Case {
  std::string label;
  std::vector<Json> runs;  // that were timed, fastest first

  const Json* with(const std::string& choice) const {
    const auto run = std::find_if(runs.begin(), runs.end(), [&](const Json& r) {
      return label_of(r, choice_names) == choice;
    });
    return run == runs.end() ? nullptr : &*run;
  }
};

std::vector<Case> cases_of(const Json& record) {
  std::vector<Case> cases;
  for (const Json& run : runs_in_role(record, "search")) {
    if (!is_timed(run)) continue;
    const std::string label = label_of(run, case_names);
    auto known = std::find_if(cases.begin(), cases.end(),
                              [&](const Case& other) { return other.label == label; });
    if (known == cases.end()) known = cases.insert(known, {label, {}});
    known->runs.push_back(run);
  }
  for (Case& one : cases) {
    std::sort(one.runs.begin(), one.runs.end(), [&](const Json& a, const Json& b) {
      return median_ms_of(record, a) < median_ms_of(record, b);
    });
  }
  return cases;
}

struct Compromise {
  std::string choice;
  double worst_loss = HUGE_VAL;
};

// The choice whose worst loss over these cases is smallest.
Compromise compromise_for(const Json& record, const std::vector<Case>& cases) {
  Compromise best;
  for (const Json& candidate : cases.front().runs) {
    Compromise next{label_of(candidate, choice_names), 1};
    for (const Case& one : cases) {
      const Json* run = one.with(next.choice);
      next.worst_loss =
          std::max(next.worst_loss,
                   run == nullptr ? HUGE_VAL
                                  : median_ms_of(record, *run) / median_ms_of(record, one.runs[0]));
    }
    if (next.worst_loss < best.worst_loss) best = next;
  }
  return best;
}

// The fastest of many noisy times is partly luck. So a winner meets the fixed choice again in fresh
// runs, or the runner-up if it is the fixed choice itself.
const Json* rival_for(const Case& one, const std::string& fixed) {
  if (one.with(fixed) != one.runs.data()) return one.with(fixed);
  return one.runs.size() > 1 ? &one.runs[1] : nullptr;
}

void measure(Experiment& experiment) {
  Axes axes = parse_axes(experiment.plan().words);
  suggest(axes, "OPERATIONS", {"4", "256"});
  suggest(axes, "MU3", {"64", "128", "256", "512", "1024"});
  suggest(axes, "UNROLL", {"automatic", "1", "4", "16", "64"});
  for (const auto& [name, values] : axes) {
    if (values.size() > 1 && name != "INPUT" && name != "OPERATIONS" && name != "MU3" &&
        name != "UNROLL") {
      throw InputError("tune takes one " + name + ": mylab sweep takes several");
    }
  }
  std::vector<Batch> batches;
  for (const Setup& setup : combinations(axes)) batches.push_back({{setup, "search"}});
  experiment.run(batches);

  const std::vector<Case> cases = cases_of(experiment.record());
  if (cases.empty()) return;
  const std::string fixed = compromise_for(experiment.record(), cases).choice;
  batches.clear();
  for (const Case& one : cases) {
    const Json* rival = rival_for(one, fixed);
    if (rival == nullptr) continue;
    const auto pairs =
        pairs_of({one.runs[0]["setup"], "winner of " + one.label},
                 {(*rival)["setup"], "rival in " + one.label}, experiment.plan().rounds);
    batches.insert(batches.end(), pairs.begin(), pairs.end());
  }
  experiment.run(batches);
}

Json row_for(const Json& record, const Case& one, const std::string& fixed) {
  const Pairs fresh = paired_times(record, "winner of " + one.label, "rival in " + one.label);
  const bool is_fixed = label_of(one.runs[0], choice_names) == fixed;
  Json row = setting_cells(one.runs[0], case_names);
  row["best"] = label_of(one.runs[0], choice_names);
  row["median_ms"] = fresh.ratio ? median(fresh.a_ms) : median_ms_of(record, one.runs[0]);
  row["worst_choice_loses_%"] =
      100 * (median_ms_of(record, one.runs.back()) / median_ms_of(record, one.runs[0]) - 1);
  row["fixed_choice_loses_%"] = is_fixed      ? Json(0.0)
                                : fresh.ratio ? Json(100 * (fresh.ratio->estimate - 1))
                                              : Json();
  row["in_fresh_runs"] =
      !fresh.ratio           ? "not confirmed"
      : fresh.ratio->low > 1 ? fmt::format("beats the {}", is_fixed ? "runner-up" : "fixed choice")
      : fresh.ratio->high < 1
          ? fmt::format("loses to the {}", is_fixed ? "runner-up" : "fixed choice")
          : fmt::format("ties with the {}", is_fixed ? "runner-up" : "fixed choice");
  return row;
}

void judge_inputs(Json& record, const std::vector<Case>& cases) {
  std::map<int, std::vector<Case>> by_operations;
  std::map<int, bool> some_winner_holds;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const int operations = cases[i].runs[0]["report"]["operations"];
    by_operations[operations].push_back(cases[i]);
    const Json& row = record["table"][i];
    some_winner_holds[operations] |= row["in_fresh_runs"] == "beats the fixed choice" &&
                                     row["fixed_choice_loses_%"] > 100 * (negligible - 1);
  }
  for (const auto& [operations, group] : by_operations) {
    if (group.size() < 2) continue;
    const Compromise shared = compromise_for(record, group);
    const std::string loss = format_percent(shared.worst_loss - 1);
    record["findings"].push_back(
        shared.worst_loss <= negligible
            ? fmt::format("At OPERATIONS={} the input makes no difference: {} is within {} of the "
                          "best for each.",
                          operations, shared.choice, loss)
        : some_winner_holds[operations]
            ? fmt::format("At OPERATIONS={} the input matters: any one choice loses {} or more on "
                          "one of them.",
                          operations, loss)
            : fmt::format("At OPERATIONS={} the input makes no difference that fresh runs confirm.",
                          operations));
  }
}

void analyse(Json& record) {
  const std::vector<Case> cases = cases_of(record);
  if (cases.empty()) return;
  const std::string fixed = compromise_for(record, cases).choice;
  for (const Case& one : cases) {
    record["table"].push_back(row_for(record, one, fixed));
    if (one.runs[0]["report"]["limit"]["kind"] == "launches") {
      record["warnings"].push_back(
          one.label + " is limited by launches, which hide what is tuned here: try MU5=whole");
    }
  }
  judge_inputs(record, cases);
  if (fixed.empty()) return;
  const Json& setup = (*cases[0].with(fixed))["setup"];
  record["summary"] = {{"MU3", setup["MU3"]}, {"UNROLL", setup["UNROLL"]}};
  record["findings"].push_back(
      fmt::format("The fixed choice that loses least is {}. To keep it, set these lines in "
                  "{}:\n#define MU3 {}\n#define UNROLL {}",
                  fixed, setup["TOY"].get<std::string>(), setup["MU3"].get<std::string>(),
                  setup["UNROLL"].get<std::string>()));
}

}  // namespace

const Method tune_method{measure, analyse};

}  // namespace toy::lab
