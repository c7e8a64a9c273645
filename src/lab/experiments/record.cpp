#include "lab/experiments/record.hpp"

#include <fmt/format.h>

#include <set>

#include "common/error.hpp"
#include "common/output_file.hpp"
#include "common/text.hpp"
#include "lab/experiments/runs.hpp"
#include "lab/table.hpp"

namespace toy::lab {
namespace {

// A field or a run on each line, which keeps the file short and its diffs readable.
std::string record_text(const Json& record) {
  const auto compact = [](const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  std::vector<std::string> fields;
  for (const auto& field : record.items()) {
    std::string value = compact(field.value());
    if (field.value().is_array() && !field.value().empty()) {
      std::vector<std::string> items;
      for (const Json& item : field.value()) items.push_back(compact(item));
      value = "[\n  " + join(items, ",\n  ") + "\n ]";
    }
    fields.push_back(fmt::format(" \"{}\": {}", field.key(), value));
  }
  return "{\n" + join(fields, ",\n") + "\n}\n";
}

std::string commands_text(const Json& record) {
  std::vector<std::string> entries;
  for (const Json& probe : record.at("probes"))
    entries.push_back("$ " + cell_text(probe["command"]) + "\n" + json_text(probe["output"]));
  for (const Json& run : record.at("runs"))
    entries.push_back("$ " + cell_text(run["command"]) + "\n" + run["output"].get<std::string>());
  return join(entries, "\n");
}

Json warnings_of(const Json& record) {
  std::set<std::string> warnings = record.at("notices");
  for (const Json& run : record.at("runs")) {
    if (!succeeded(run)) {
      warnings.insert(fmt::format("{}: {}. commands.txt has its output", cell_text(run["command"]),
                                  cell_text(run["failure"])));
      continue;
    }
    const Json& report = run["report"];
    for (const Json& doubt : report["doubts"]) warnings.insert(cell_text(doubt));
    if (report["check"]["proves_little"] == true) {
      warnings.insert(
          "a check proves little: most results would be the same with one operation fewer");
    }
    if (report["device"]["name"] != record["device"]["name"])
      warnings.insert("the runs went to different kinds of GPU");
  }
  return warnings;
}

}  // namespace

Json new_record(const Plan& plan) {
  return {{"format", record_format},   {"experiment", plan.experiment}, {"status", "interrupted"},
          {"started", utc_now()},      {"plan", to_json(plan)},         {"device", nullptr},
          {"sources", Json::object()}, {"inputs", Json::object()},      {"notices", Json::array()},
          {"findings", Json::array()}, {"warnings", Json::array()},     {"summary", Json::object()},
          {"table", Json::array()},    {"probes", Json::array()},       {"runs", Json::array()}};
}

Json load_record(const fs::path& folder) {
  const fs::path path = folder / "record.json";
  Json record = Json::parse(read_text(path), nullptr, false);
  if (!record.is_object() || !record.contains("plan") || !record["format"].is_number()) {
    throw InputError(path.string() + " is not a record of mylab, or is damaged");
  }
  if (record["format"] > record_format)
    throw InputError(path.string() + " was written by a newer mylab: update this one");
  return record;
}

void analyse(Json& record) {
  record["table"] = record["findings"] = Json::array();
  record["summary"] = Json::object();
  record["warnings"] = warnings_of(record);
  method_named(record.at("experiment")).analyse(record);
}

void write_record(const fs::path& folder, const Json& record) {
  write_text(folder / "record.json", record_text(record));
  write_text(folder / "table.csv", csv_table(record["table"]));
  write_text(folder / "commands.txt", commands_text(record));
  write_text(folder / "note.md", note_text(record));
}

Json replay_table(const Json& record) {
  const auto settings_in = [](const Json& row) {
    Json settings = Json::object();
    for (const char* name : {"side", "ceiling", "TOY", "INPUT", "OPERATIONS", "MU1", "MU2", "MU3",
                             "MU4", "MU5", "UNROLL"}) {
      if (row.contains(name)) settings[name] = row[name];
    }
    return settings;
  };
  Json rows = Json::array();
  for (const Json& row : record.at("table")) {
    Json line = settings_in(row);
    const Json& old_rows = record["replay_of"]["table"];
    const auto old = std::find_if(old_rows.begin(), old_rows.end(),
                                  [&](const Json& other) { return settings_in(other) == line; });
    for (const std::string name : {"median_ms", "value", "launches", "check"}) {
      const Json before = old == old_rows.end() ? Json() : old->value(name, Json());
      const Json now = row.value(name, Json());
      if (before.is_null() && now.is_null()) continue;
      line["old " + name] = before;
      line["new " + name] = now;
      if (before.is_number_float() && now.is_number_float())
        line["new/old"] = now.get<double>() / before.get<double>();
    }
    rows.push_back(line);
  }
  return rows;
}

void print_result(const Json& record) {
  fmt::print("device    {}\n\n{}\n", cell_text(record["device"]["description"]),
             text_table(record["table"]));
  if (record.contains("replay_of")) {
    fmt::print("Old ({}, {}) beside new:\n{}\n", cell_text(record["replay_of"]["started"]),
               cell_text(record["replay_of"]["device"]["name"]), text_table(replay_table(record)));
  }
  for (const Json& finding : record["findings"]) fmt::print("{}\n", finding.get<std::string>());
  std::fflush(stdout);
  for (const Json& warning : record["warnings"]) warn(warning);
}

void draw_chart(const fs::path& folder) {
  const Command draw{
      {"python3", (project_root() / "charts/draw.py").string(), fs::absolute(folder).string()}};
  const Finished result = run_process(draw);
  if (result.ok()) return;
  const std::vector<std::string> lines = split(result.err, '\n');
  warn("no chart was drawn (" + (lines.empty() ? "python3 failed" : lines.back()) +
       "). Where matplotlib is installed, run: " +
       shell_text({"python3", "charts/draw.py", folder.string()}));
}

}  // namespace toy::lab
