#include "report/json.hpp"

#include <array>
#include <cmath>
#include <ctime>

#include "common/switches.hpp"

namespace toy {
namespace {

// In the order of switches.def, and spelt as `make` takes them; null where the code decides for
// itself.
Json settings_json(const RunResult& result) {
  const Settings& settings = result.settings;
  const auto text = [](std::optional<int> value, const char* zero, const char* one) -> Json {
    if (!value) return nullptr;
    return value == 0 ? zero : value == 1 ? one : std::to_string(*value);
  };
  const std::array<Json, 6> values{name_of(result.arithmetic.type),
                                   result.is_game() ? Json(name_of(settings.op)) : Json(),
                                   text(settings.block_size, "0", "1"),
                                   text(settings.streams, "per_kernel", "single"),
                                   settings.launches ? Json(name_of(*settings.launches)) : Json(),
                                   text(settings.unroll, "automatic", "1")};
  static_assert(std::tuple_size_v<decltype(values)> == switch_table::all.size());
  Json::Members members;
  for (const auto& one : switch_table::all) members.emplace_back(one.name, values[members.size()]);
  return Json::object(members);
}

Json matrix_json(const MatrixFacts& matrix) {
  return Json::object({{"name", matrix.name},
                       {"layout", "compressed columns"},
                       {"symmetry", matrix.symmetry},
                       {"rows", matrix.rows},
                       {"columns", matrix.columns},
                       {"nonzeros", matrix.nonzeros},
                       {"empty_columns", matrix.empty_columns},
                       {"shortest_column", matrix.shortest_column},
                       {"median_column", matrix.median_column},
                       {"longest_column", matrix.longest_column}});
}

Json counts_json(const Counts& counts) {
  Json::Members members;
  for (const auto& [name, count] : named_counts) members.emplace_back(name, counts.*count);
  members.emplace_back("busiest_stream_share", counts.busiest_stream_share);
  return Json::object(members);
}

Json times_json(const Boundary& boundary, const RunResult& result) {
  if (boundary.samples_ms.empty()) return nullptr;
  const double median_ms = median(boundary.samples_ms);
  return Json::object(
      {{"median_ms", median_ms},
       {"spread", boundary.samples_ms.size() < 3 ? Json() : Json(spread(boundary.samples_ms))},
       {"gflops", result.flops() / median_ms / 1e6},
       {"gbs", result.work.bytes_moved / median_ms / 1e6},
       {"warm_ups", boundary.warm_ups},
       {"samples_ms", Json::array_of(boundary.samples_ms)},
       {"issue_samples_ms", Json::array_of(boundary.issue_samples_ms)}});
}

Json estimate_json(const RunResult& result) {
  if (!result.is_estimated()) return nullptr;
  const auto step_json = [](const Boundary& boundary) {
    return boundary.estimate ? path_json(boundary.estimate->path_us)
                                   .with({{"overlap", boundary.estimate->overlap}})
                             : Json();
  };
  return Json::object(
      {{"card", result.estimated_card.name},
       {"validated", result.estimated_card.is_validated},
       {"block_sample",
        result.sample ? Json::object({{"checked_operations", result.sample->checked_operations},
                                      {"right_values", result.sample->right_values}})
                      : Json()},
       {"kernels", step_json(result.kernels)},
       {"complete", step_json(result.complete)}});
}

Json once_json(const OneTimeCosts& once) {
  return Json::object({{"read", once.read_ms},
                       {"context", once.context_ms},
                       {"buffers", once.buffers_ms},
                       {"prepare", once.prepare_ms},
                       {"first_launch", once.first_launch_ms},
                       {"write", once.write_ms},
                       {"check", once.check_ms}});
}

Json limit_json(const RunResult& result) {
  const MeasuredLimit limit = find_limit(result);
  return Json::object({{"kind", limit.kind},
                       {"text", limit.text},
                       {"operations_per_s", result.yardsticks.operations_per_s},
                       {"launch_ms", result.yardsticks.launch_ms},
                       {"latency_ms", result.yardsticks.latency_ms}});
}

Json conditions_json(const Conditions& conditions) {
  const auto known = [](const auto& value) { return value ? Json(*value) : Json("unknown"); };
  return Json::object(
      {{"driver_version", known(conditions.driver_version)},
       {"other_processes", known(conditions.other_processes)},
       {"throttling", conditions.throttling ? Json::array_of(*conditions.throttling) : "unknown"},
       {"lowest_clock_mhz", known(conditions.lowest_clock_mhz)}});
}

Json check_json(const RunResult& result) {
  if (!result.verdict) return Json::object({{"status", "off"}});
  const Verdict& verdict = *result.verdict;
  // JSON has no numbers for these.
  const auto number = [](double value) -> Json {
    return std::isfinite(value) ? Json(value)
                                : Json(std::isnan(value) ? "NAN"
                                       : value < 0       ? "-INF"
                                                         : "INF");
  };
  Json::Items listed;
  for (const WrongEntry& entry : verdict.first_wrong) {
    listed.push_back(Json::object({{"row", entry.row},
                                   {"column", entry.column},
                                   {"expected", number(entry.expected)},
                                   {"found", number(entry.found)},
                                   {"pattern", entry.pattern}}));
    if (entry.channel > 0) listed.back() = listed.back().with({{"channel", entry.channel}});
  }
  return Json::object({{"status", verdict.passed() ? "pass" : "fail"},
                       {"checked", verdict.checked},
                       {"sampled", verdict.checked < verdict.total || result.sample},
                       {"allowed_ulps", static_cast<Index>(verdict.allowed_ulps)},
                       {"proves_little", verdict.proves_little},
                       {"wrong", verdict.wrong},
                       {"pattern", verdict.pattern},
                       {"fault", verdict.fault},
                       {"when", result.circumstance},
                       {"first_wrong", Json::array(listed)},
                       {"text", describe(verdict, result.subject)}});
}

Json ceilings_json(const Ceilings& ceilings) {
  Json::Members types;
  for (const Type type : all_types) {
    Json::Members rates;
    for (const auto& [operation, rate] : ceilings.operations_per_s) {
      if (operation.first == type) rates.emplace_back(name_of(operation.second), rate);
    }
    if (!rates.empty()) types.emplace_back(name_of(type), Json::object(rates));
  }
  return Json::object({{"buffer_bytes", ceilings.buffer_bytes},
                       {"memory_gbs", ceilings.memory_gbs},
                       {"to_device_gbs", ceilings.to_device_gbs},
                       {"to_host_gbs", ceilings.to_host_gbs},
                       {"both_ways_gbs", ceilings.both_ways_gbs},
                       {"launch_ms", ceilings.launch_ms},
                       {"latency_ms", ceilings.latency_ms},
                       {"operations_per_s", Json::object(types)}});
}

}  // namespace

Json to_json(const DeviceFacts& device) {
  Json::Members members{{"backend", device.emulated ? "cpu" : "gpu"},
                        {"name", device.name},
                        {"description", describe(device)},
                        {"host_compiler", device.host_compiler}};
  const auto add = [&](const char* key, const Json& value) { members.emplace_back(key, value); };
  if (!device.emulated) for_each_gpu_field(device, add);
  return Json::object(members);
}

Json to_json(const Probe& probe) {
  const char* key = probe.device.emulated && probe.ceilings ? "estimated_ceilings" : "ceilings";
  return Json::object({{"device", to_json(probe.device)},
                       {key, probe.ceilings ? ceilings_json(*probe.ceilings) : Json()}});
}

Json to_json(const RunResult& result) {
  return Json::object(
      {{"format", 1},
       {"command", Json::array_of(result.command)},
       {"started", result.started},
       {"exercise", result.is_game() ? Json() : Json(result.arithmetic.exercise)},
       {"settings", settings_json(result)},
       {"operations", result.arithmetic.operations},
       {"device", to_json(result.device)},
       {"matrix", matrix_json(result.matrix)},
       {"flops", result.flops()},
       {"bytes_moved", result.work.bytes_moved},
       {"counts", Json::object({{"kernels", counts_json(result.kernels.counts)},
                                {"complete", counts_json(result.complete.counts)}})},
       {"kernels", times_json(result.kernels, result)},
       {"complete", times_json(result.complete, result)},
       {"estimate", estimate_json(result)},
       {"once_ms", result.is_timed() ? once_json(result.once) : Json()},
       {"limit", result.is_timed() ? limit_json(result) : Json()},
       {"conditions", conditions_json(result.conditions)},
       {"doubts", result.is_timed() ? Json::array_of(doubts_about(result)) : Json::array({})},
       {"looked_for_faults", result.looked_for_faults},
       {"nvcc_accepted", true},
       {"check", check_json(result)}});
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace toy
