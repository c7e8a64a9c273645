// Brings a record.json of an earlier release to the form that this release writes.
#include "mylab/experiments/record_folder.hpp"

namespace toy::mylab {
namespace {

// An early record has U+FFFD for each byte of a name that is not UTF-8. Such a name is found again
// if just one file fits it, starting from `base`.
fs::path with_lost_bytes(const fs::path& base, const fs::path& name) {
  fs::path found;
  for (const fs::path& part : name) {
    std::vector<fs::path> fitting;
    std::error_code unreadable;
    for (const fs::path& entry : fs::directory_iterator(base / found, unreadable)) {
      if (as_utf8(entry.filename()) == part) fitting.push_back(entry.filename());
    }
    found /= fitting.size() == 1 ? fitting[0] : part;
  }
  return found;
}

// An early report is always of the game, and may lack two of the counts.
Json with_later_fields(Json report) {
  if (report.is_null() || report.has("exercise")) return report;
  Json::Members steps;
  for (auto [step, counts] : report["counts"].members()) {
    for (const char* name : {"warps", "host_waits"})
      counts = counts.has(name) ? counts : counts.with({{name, 0}});
    steps.emplace_back(step, counts);
  }
  return report.with({{"exercise", nullptr}, {"counts", Json::object(steps)}});
}

}  // namespace

Json migrated(Json record, const fs::path& folder) {
  const auto restore = [&](const fs::path& base, const std::string& name) {
    if (!holds(name, "\uFFFD")) return;
    const std::string found = with_lost_bytes(base, name);
    record = record.with_texts([&](const auto& text) { return replaced(text, name, found); });
  };
  for (const auto& [input, checksum] : record["inputs"].members()) restore(".", input);
  for (const auto& [name, copy] : record["sources"].members()) restore(folder, copy.text());
  Json::Items runs = record["runs"].items();
  for (Json& run : runs) run = run.with({{"report", with_later_fields(run["report"])}});
  return record.with({{"runs", Json::array(runs)}});
}

}  // namespace toy::mylab
