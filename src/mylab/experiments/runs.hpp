// What the experiments ask of a record's runs.
#pragma once

#include "mylab/experiments/ratio.hpp"
#include "mylab/experiments/record.hpp"

namespace toy::mylab {

using Runs = std::vector<const Run*>;

// Fills in failure, output and report. A run that failed, or was compiled with other settings than
// its setup asks for, keeps no time.
void add_outcome(Run& run, const Finished& finished, const std::optional<Json>& report);

Runs all_runs(const Record& record);
Runs runs_in_role(const Record& record, const std::string& role);
bool all_succeeded(const Record& record);

// The names of the settings that differ among these runs, in the order typed.
std::vector<std::string> varying(const Record& record, const Runs& runs);
// "MU3=64 UNROLL=4"
std::string label_of(const Run& run, const std::vector<std::string>& names);
// Cells for those settings.
Row setting_cells(const Run& run, const std::vector<std::string>& names);
// "pass", or the failure.
std::string check_cell(const Run& run);

// Rounds of A then B and of B then A in turn, so that neither always goes first.
std::vector<Batch> pairs_of(const Request& a, const Request& b, int rounds);

struct Pairs {
  std::vector<double> a_ms;
  std::vector<double> b_ms;
  std::optional<Ratio> ratio;  // none if a run failed, or with fewer than two rounds
};
Pairs paired_times(const Record& record, const Runs& a, const Runs& b);

// For mylab replay: the old table beside the new one.
Table replay_table(const Record& record);

}  // namespace toy::mylab
