// The folder that an experiment leaves. docs/records.md describes its files and fields.
#pragma once

#include "lab/experiments/plan.hpp"

namespace toy::lab {

// Records that users have stored must open in every later release. Add fields freely; to change
// one, raise this number and convert older records in load_record().
constexpr int record_format = 1;

Json new_record(const Plan& plan);
Json load_record(const fs::path& folder);

// Derives the table, the findings and the warnings from the runs.
void analyse(Json& record);

// record.json, table.csv, commands.txt and note.md.
void write_record(const fs::path& folder, const Json& record);
void print_result(const Json& record);
// Warns if it cannot: everything else works without Python.
void draw_chart(const fs::path& folder);

std::string note_text(const Json& record);
// The old table beside the new one.
Json replay_table(const Json& record);

}  // namespace toy::lab
