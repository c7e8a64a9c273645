#include "mylab/build/report.hpp"

#include "common/error.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

MatrixFacts matrix_from(const Json& json) {
  return {json["name"].text(),
          json["symmetry"].text(),
          json["rows"].count(),
          json["columns"].count(),
          json["nonzeros"].count(),
          json["empty_columns"].count(),
          json["shortest_column"].count(),
          json["median_column"].count(),
          json["longest_column"].count()};
}

bool has_estimates(const Json& report) {
  return report.has("estimate") && !report["estimate"].is_null();
}

StepReport step_in(const Json& report, Step step) {
  StepReport result;
  const std::string name(name_of(step));
  const Json counts = report["counts"][name];
  for (const auto& [key, count] : named_counts) result.counts.*count = counts[key].count();
  result.counts.busiest_stream_share = counts["busiest_stream_share"].number();

  if (has_estimates(report) && !report["estimate"][name].is_null()) {
    const Json estimate = report["estimate"][name];
    result.estimate = {estimate["microseconds"].number() / 1e3, estimate["limit"].text(),
                       estimate["overlap"].number()};
  }

  const Json times = report[name];
  if (times.is_null()) return result;
  result.times = {
      times["median_ms"].number(),
      times["spread"].is_null() ? std::nullopt : std::optional(times["spread"].number()),
      times["gflops"].number(),
      times["gbs"].number(),
      times["warm_ups"].integer(),
      static_cast<Index>(times["samples_ms"].items().size())};
  return result;
}

Conditions conditions_from(const Json& json) {
  const auto is_known = [&](const char* key) { return !(json[key] == "unknown"); };
  Conditions conditions;
  if (is_known("driver_version")) conditions.driver_version = json["driver_version"].text();
  if (is_known("other_processes")) conditions.other_processes = json["other_processes"].integer();
  if (is_known("lowest_clock_mhz"))
    conditions.lowest_clock_mhz = json["lowest_clock_mhz"].integer();
  if (is_known("throttling")) {
    const std::vector<std::string> causes = json["throttling"].texts();
    conditions.throttling.emplace(causes.begin(), causes.end());
  }
  return conditions;
}

Ceilings ceilings_from(const Json& json) {
  Ceilings ceilings{json["buffer_bytes"].count(),   json["memory_gbs"].number(),
                    json["to_device_gbs"].number(), json["to_host_gbs"].number(),
                    json["both_ways_gbs"].number(), json["launch_ms"].number(),
                    json["latency_ms"].number(),    {}};
  for (const auto& [type, rates] : json["operations_per_s"].members()) {
    for (const auto& [op, rate] : rates.members()) {
      if (!named(all_types, type) || !named(all_ops, op)) rate.refuse("is no type and operation");
      ceilings.operations_per_s[{*named(all_types, type), *named(all_ops, op)}] = rate.number();
    }
  }
  return ceilings;
}

}  // namespace

CheckReport check_in(const Json& report) {
  const Json check = report["check"];
  const std::string status = check["status"].text();
  return {status == "pass", check.has("proves_little") && check["proves_little"].boolean(),
          status == "fail" ? check["text"].text() + "\n" + check["when"].text() : ""};
}

Report report_from(const Json& json) {
  Report report;
  report.json = json;
  for (const auto& [name, value] : json["settings"].members()) {
    if (!value.is_null()) report.settings[name] = value.text();
  }
  report.arithmetic.type = choice_from(json["settings"]["MU1"], all_types);
  const bool is_game = json["exercise"].is_null();
  if (is_game) {
    report.arithmetic.op = choice_from(json["settings"]["MU2"], all_ops);
    report.arithmetic.operations = json["operations"].integer();
  } else {
    report.arithmetic.exercise = json["exercise"].text();
  }
  report.device = device_from(json["device"]);
  report.matrix = matrix_from(json["matrix"]);
  report.flops = json["flops"].number();
  report.bytes_moved = json["bytes_moved"].number();
  report.kernels = step_in(json, Step::kernels);
  report.complete = step_in(json, Step::complete);
  if (is_game && report.kernels.times.has_value() != report.complete.times.has_value())
    json[report.kernels.times ? "complete" : "kernels"].refuse(
        "must hold times, as the other phase does");
  if (!json["limit"].is_null()) report.limit = json["limit"]["kind"].text();
  report.conditions = conditions_from(json["conditions"]);
  report.doubts = json["doubts"].texts();
  report.check = check_in(json);
  report.has_sampled_blocks = has_estimates(json) && !json["estimate"]["block_sample"].is_null();
  return report;
}

DeviceFacts device_from(const Json& json) {
  DeviceFacts device;
  device.emulated = json["backend"].text() == "cpu";
  device.name = json["name"].text();
  device.host_compiler = json["host_compiler"].text();
  if (device.emulated) device.stored_description = json["description"].text();
  if (!device.emulated)
    for_each_gpu_field(device, [&](const char* key, auto& field) { json[key].read_into(field); });
  return device;
}

Probe probe_from(const Json& json) {
  Probe probe{device_from(json["device"]), std::nullopt};
  const Json ceilings = json[json.has("estimated_ceilings") ? "estimated_ceilings" : "ceilings"];
  if (!ceilings.is_null()) probe.ceilings = ceilings_from(ceilings);
  return probe;
}

Probe probe_from(const Finished& finished) {
  if (!finished.ok()) throw GpuError(first_lines(replaced(finished.err, "probe: ", ""), 20));
  return probe_from(Json::parse(finished.out, "the probe's output"));
}

std::optional<Json> json_left_in(const fs::path& path) {
  try {
    if (is_plain_file(path)) return Json::parse(read_text(path), path.filename());
  } catch (const InputError&) {
    // A run that crashes may leave anything.
  }
  return std::nullopt;
}

}  // namespace toy::mylab
