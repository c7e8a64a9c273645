#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// The cells that say which row it is.
Row identity_of(const Row& row) {
  std::vector<std::string> headings{"side", "ceiling"};
  headings.insert(headings.end(), setting_names().begin(), setting_names().end());
  Row identity;
  for (const std::string& heading : headings) {
    if (const Json cell = cell_under(heading, row); !cell.is_null())
      identity.emplace_back(heading, cell);
  }
  return identity;
}

bool is_measured(const Json& cell) { return cell.is_number() && !cell.is_integer(); }

}  // namespace

Table replay_table(const Record& record) {
  const auto key_of = [](const Row& row) { return Json::object(identity_of(row)).one_line(); };
  std::map<std::string, Row> old_rows;
  for (const Row& row : record.replay_of->table) old_rows.emplace(key_of(row), row);
  Table table;
  for (const Row& row : record.analysis.table) {
    Row& line = table.emplace_back(identity_of(row));
    const Row& old = old_rows[key_of(row)];
    for (const std::string heading : {"median_ms", "estimate_ms", "value", "launches", "check"}) {
      const Json before = cell_under(heading, old);
      const Json now = cell_under(heading, row);
      if (before.is_null() && now.is_null()) continue;
      line.insert(line.end(), {{"old " + heading, before}, {"new " + heading, now}});
      if (is_measured(before) && is_measured(now))
        line.emplace_back("new/old", now.number() / before.number());
    }
  }
  return table;
}

}  // namespace toy::mylab
