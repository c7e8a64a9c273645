#include "mylab/experiments/record_folder.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "matrix/numbers.hpp"
#include "mylab/experiments/kinds.hpp"

namespace toy::mylab {
namespace {

constexpr int record_format = 1;
using Names = std::map<std::string, std::string>;

Json names_json(const Names& names) { return Json::object({names.begin(), names.end()}); }

Names names_from(const Json& json) {
  Names names;
  for (const auto& [name, value] : json.members()) names[name] = value.text();
  return names;
}

Json table_json(const Table& table) {
  Json::Items rows;
  for (const Row& row : table) rows.push_back(Json::object(row));
  return Json::array(rows);
}

Table table_from(const Json& json) {
  Table table;
  for (const Json& row : json.items()) table.push_back(row.members());
  return table;
}

Json plan_json(const Plan& plan) {
  return Json::object({{"experiment", plan.experiment},
                       {"words", Json::array_of(plan.words)},
                       {"a", plan.a},
                       {"b", plan.b},
                       {"boundary", name_of(plan.boundary)},
                       {"device", plan.device},
                       {"repeat", plan.repeat},
                       {"rounds", plan.rounds},
                       {"question", plan.question},
                       {"hypothesis", plan.hypothesis},
                       {"card", row_of(plan.card)}});
}

int at_least(int least, const Json& json) {
  if (json.integer() < least) json.refuse(format("must be at least {}", least));
  return json.integer();
}

emulator::Card card_in(const Json& json) {
  try {
    return emulator::card_from(json.text());
  } catch (const std::runtime_error& error) {
    json.refuse(printable(error.what()));
  }
}

Plan plan_from(const Json& json) {
  return {json["experiment"].text(),
          json["words"].texts(),
          json["a"].text(),
          json["b"].text(),
          choice_from(json["boundary"], all_steps),
          at_least(0, json["device"]),
          at_least(0, json["repeat"]),
          at_least(1, json["rounds"]),
          json["question"].text(),
          json["hypothesis"].text(),
          json.has("card") ? card_in(json["card"]) : Plan().card};
}

Json run_json(const Run& run) {
  Names setup;
  for (const std::string& name : setting_names()) {
    if (!run.setup.get(name).empty()) setup[name] = run.setup.get(name);
  }
  Json::Members members{{"setup", names_json(setup)},
                        {"role", run.role},
                        {"round", run.round},
                        {"command", run.command},
                        {"failure", run.failure},
                        {"output", run.output},
                        {"report", run.report ? run.report->json : Json()}};
  if (run.trace) members.emplace_back("trace", run.trace->json);
  if (!run.profile.empty())
    members.emplace_back("profile", Json::object({run.profile.begin(), run.profile.end()}));
  return Json::object(members);
}

Setup setup_from(const Json& json, bool is_of_program) {
  const auto operations = parse_integer(json["OPERATIONS"].text());
  if (!operations) json["OPERATIONS"].refuse("must hold digits");
  return {json["TOY"].text(), is_of_program ? "" : json["INPUT"].text(),
          static_cast<int>(*operations),
          names_from(json.without("TOY").without("INPUT").without("OPERATIONS"))};
}

Run run_from(const Json& json, bool is_of_program) {
  Run run{{setup_from(json["setup"], is_of_program), json["role"].text(), json["round"].integer()},
          json["command"].text(),
          json["failure"].text(),
          json["output"].text(),
          std::nullopt,
          std::nullopt};
  if ((run.succeeded() && !is_of_program) || !json["report"].is_null())
    run.report = report_from(json["report"]);
  if (json.has("trace")) run.trace = trace_from(json["trace"]);
  if (json.has("profile")) {
    for (const auto& [name, count] : json["profile"].members()) run.profile[name] = count.number();
  }
  return run;
}

Json record_json(const Record& record) {
  Json::Items probes;
  for (const ProbeRun& probe : record.probes)
    probes.push_back(Json::object({{"command", probe.command}, {"output", to_json(probe.output)}}));
  Json::Items runs;
  for (const Run& run : record.runs) runs.push_back(run_json(run));
  Json::Members members{{"format", record_format},
                        {"experiment", record.plan.experiment},
                        {"status", record.status()},
                        {"started", record.started},
                        {"plan", plan_json(record.plan)},
                        {"device", to_json(record.device)},
                        {"sources", names_json(record.sources)},
                        {"inputs", names_json(record.inputs)},
                        {"notices", Json::array_of(record.notices)},
                        {"findings", Json::array_of(record.analysis.findings)},
                        {"warnings", Json::array_of(record.analysis.warnings)},
                        {"summary", Json::object(record.analysis.summary)},
                        {"table", table_json(record.analysis.table)},
                        {"probes", Json::array(probes)},
                        {"runs", Json::array(runs)}};
  if (const auto& old = record.replay_of) {
    members.emplace_back("replay_of", Json::object({{"started", old->started},
                                                    {"device", to_json(old->device)},
                                                    {"table", table_json(old->table)}}));
  }
  return Json::object(members);
}

Record record_from(const Json& json) {
  Record record;
  record.plan = plan_from(json["plan"]);
  const bool is_of_programs = record.plan.experiment == compare_programs_kind.name;
  record.complete = json["status"].text() == "complete";
  record.started = json["started"].text();
  record.device = device_from(json["device"]);
  record.sources = names_from(json["sources"]);
  record.inputs = names_from(json["inputs"]);
  record.notices = json["notices"].texts();
  for (const Json& probe : json["probes"].items())
    record.probes.push_back({probe["command"].text(), probe_from(probe["output"])});
  for (const Json& run : json["runs"].items()) {
    const std::string& input = record.runs.emplace_back(run_from(run, is_of_programs)).setup.input;
    // Every run's input must be among them.
    if (!is_of_programs) record.inputs[input] = json["inputs"][input].text();
  }
  record.analysis = {json["findings"].texts(),
                     json["warnings"].texts(),
                     json["summary"].members(),
                     table_from(json["table"]),
                     {}};
  if (json.has("replay_of")) {
    const Json old = json["replay_of"];
    record.replay_of = {old["started"].text(), device_from(old["device"]),
                        table_from(old["table"])};
  }
  return record;
}

}  // namespace

// A field or a run on each line, which keeps the file short and its diffs readable.
std::string record_text(const Record& record) {
  Json json = record_json(record);
  if (!json.is_utf8()) json = json.escaped().with({{"escaped", true}});
  std::vector<std::string> fields;
  for (const auto& [name, value] : json.members()) {
    std::vector<std::string> lines;
    if (value.is_array()) {
      for (const Json& item : value.items()) lines.push_back(item.one_line());
    }
    fields.push_back(
        format(" \"{}\": {}", name,
               lines.empty() ? value.one_line() : "[\n  " + join(lines, ",\n  ") + "\n ]"));
  }
  return "{\n" + join(fields, ",\n") + "\n}\n";
}

Record load_record(const fs::path& folder) {
  const fs::path path = folder / "record.json";
  const Json json = Json::read(path);
  if (json["format"].number() > record_format)
    throw InputError(path.string() + " was written by a newer mylab: update this one");
  Record record = record_from(migrated(json.has("escaped") ? json.unescaped() : json, folder));
  record.file = path;
  return record;
}

Trace trace_from(const Json& json) {
  const Json data = json["otherData"];
  return {json,
          data.members(),
          {data["span_us"].number(), data["busy_us"].number(), data["summed_us"].number(),
           data["copy_beside_kernel_us"].number(), data["most_kernels_at_once"].integer()}};
}

}  // namespace toy::mylab
