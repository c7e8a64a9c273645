#include "mylab/experiments/record_folder.hpp"

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

std::string commands_text(const Record& record) {
  std::vector<std::string> entries;
  for (const ProbeRun& probe : record.probes)
    entries.push_back("$ " + probe.command + "\n" + to_json(probe.output).indented());
  for (const Run& run : record.runs) entries.push_back("$ " + run.command + "\n" + run.output);
  return join(entries, "\n");
}

}  // namespace

RecordFolder::RecordFolder(const std::string& out, const std::string& experiment) : path_(out) {
  if (out.empty()) {
    int number = 0;
    do {
      path_ = format("runs/{}-{}", experiment, ++number);
    } while (fs::exists(path_) || !claim());
  } else if (!claim()) {
    throw InputError(out + " exists, and a record is never overwritten: choose another --out");
  }
}

// Of several experiments that try at once, only one can make the scratch folder.
bool RecordFolder::claim() {
  was_there_ = fs::exists(path_);
  if (was_there_ && !(fs::is_directory(path_) && fs::is_empty(path_))) return false;
  fs::create_directories(path_);
  if (!fs::create_directory(scratch())) return false;
  // Another may have come and gone since the test above.
  if (std::distance(fs::directory_iterator(path_), {}) == 1) return true;
  fs::remove(scratch());
  return false;
}

RecordFolder::~RecordFolder() {
  std::error_code ignored;
  fs::remove_all(scratch(), ignored);
  if (!was_there_) fs::remove(path_, ignored);  // which fails unless it is empty
}

void RecordFolder::write(const Record& record) const {
  write_text(path_ / "record.json", record_text(record));
  write_text(path_ / "table.csv", csv_table(record.analysis.table));
  write_text(path_ / "commands.txt", commands_text(record));
  write_text(path_ / "note.md", note_text(record));
}

}  // namespace toy::mylab
