// The folder that an experiment leaves. What users have stored must open in every later release.
// Add fields freely. To change one, raise the format's number and convert it in migration.cpp.
#pragma once

#include "mylab/experiments/record.hpp"

namespace toy::mylab {

// Held by one experiment, from before its first run. It is removed again if nothing was written.
class RecordFolder {
 public:
  // `out` must be new or empty. Without it, the next number under runs/ is taken.
  RecordFolder(const std::string& out, const std::string& experiment);
  RecordFolder(const RecordFolder&) = delete;
  RecordFolder& operator=(const RecordFolder&) = delete;
  ~RecordFolder();

  const fs::path& path() const { return path_; }
  // Inside the folder, where a cluster's nodes can see it too.
  fs::path scratch() const { return fs::absolute(path_ / ".running"); }

  // record.json, table.csv, commands.txt and note.md.
  void write(const Record& record) const;

 private:
  bool claim();

  fs::path path_;
  bool was_there_ = false;
};

// note.md: the facts are filled in, and the thinking is left to the student.
std::string note_text(const Record& record);
std::string record_text(const Record& record);

// Both throw InputError with the file and the key.
Record load_record(const fs::path& folder);
Trace trace_from(const Json& json);

// load_record() applies this to what it has read from `folder`.
Json migrated(Json record, const fs::path& folder);

}  // namespace toy::mylab
