// A run in a record: {setup, role, round, command, failure, output, report}. The report is what
// mytoy's --json wrote.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "lab/experiments/experiment.hpp"
#include "lab/ratio.hpp"

namespace toy::lab {

// Fills in failure, output and report. A run that failed, or was compiled with other settings than
// its setup asks for, keeps no time.
void add_outcome(Json& run, const Finished& finished, Json report);

inline bool succeeded(const Json& run) { return run.at("failure").get<std::string>().empty(); }
bool is_timed(const Json& run);
// At the record's boundary.
const Json& times_of(const Json& record, const Json& run);
double median_ms_of(const Json& record, const Json& run);

std::vector<Json> runs_in_role(const Json& record, const std::string& role);

// The names of the settings that differ among these runs, in the order typed.
std::vector<std::string> varying(const Json& record, const std::vector<Json>& runs);
// "MU3=64 UNROLL=4"
std::string label_of(const Json& run, const std::vector<std::string>& names);
// Cells for those settings.
Json setting_cells(const Json& run, const std::vector<std::string>& names);

// Rounds of A then B and of B then A in turn, so that neither always goes first.
std::vector<Batch> pairs_of(const Request& a, const Request& b, int rounds);

struct Pairs {
  std::vector<double> a_ms;
  std::vector<double> b_ms;
  std::optional<Ratio> ratio;  // none if a run failed, or with fewer than two rounds
};
Pairs paired_times(const Json& record, const std::string& role_a, const std::string& role_b);

}  // namespace toy::lab
