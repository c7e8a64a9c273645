// record.json. Records that users have stored must open in every later release. Add fields freely;
// to change one, raise the format's number and convert older records in migration.cpp.
#pragma once

#include "mylab/experiments/record.hpp"

namespace toy::mylab {

std::string record_text(const Record& record);

// Both throw InputError with the file and the key.
Record load_record(const fs::path& folder);
Trace trace_from(const Json& json);

// load_record() applies this to what it has read from `folder`.
Json migrated(Json record, const fs::path& folder);

}  // namespace toy::mylab
