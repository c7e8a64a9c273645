#include "report/json.hpp"

#include <array>
#include <cmath>
#include <ctime>
#include <nlohmann/json.hpp>

#include "common/files.hpp"

namespace toy {
namespace {

// Spelt as `make` takes them; null where the code decides for itself.
Json settings_json(const Settings& settings, Type type) {
  const auto text = [](std::optional<int> value, const char* zero, const char* one) -> Json {
    if (!value) return nullptr;
    return value == 0 ? zero : value == 1 ? one : std::to_string(*value);
  };
  return {{"MU1", name_of(type)},
          {"MU2", name_of(settings.op)},
          {"MU3", text(settings.block_size, "0", "1")},
          {"MU4", text(settings.streams, "per_kernel", "single")},
          {"MU5", settings.launches ? Json(name_of(*settings.launches)) : Json()},
          {"UNROLL", text(settings.unroll, "automatic", "1")}};
}

Json matrix_json(const MatrixFacts& matrix) {
  return {{"name", matrix.name},
          {"layout", "compressed columns"},
          {"symmetry", matrix.symmetry},
          {"rows", matrix.rows},
          {"columns", matrix.columns},
          {"nonzeros", matrix.nonzeros},
          {"empty_columns", matrix.empty_columns},
          {"shortest_column", matrix.shortest_column},
          {"median_column", matrix.median_column},
          {"longest_column", matrix.longest_column}};
}

Json counts_json(const Counts& counts) {
  return {{"launches", counts.launches},     {"graph_launches", counts.graph_launches},
          {"blocks", counts.blocks},         {"threads", counts.threads},
          {"warps", counts.warps},           {"host_waits", counts.host_waits},
          {"streams", counts.streams},       {"copies_in", counts.copies_in},
          {"copies_out", counts.copies_out}, {"bytes_in", counts.bytes_in},
          {"bytes_out", counts.bytes_out},   {"busiest_stream_share", counts.busiest_stream_share}};
}

Json times_json(const Boundary& boundary, const RunResult& result) {
  if (boundary.samples_ms.empty()) return nullptr;
  const double median_ms = median(boundary.samples_ms);
  return {{"median_ms", median_ms},
          {"spread", boundary.samples_ms.size() < 3 ? Json() : Json(spread(boundary.samples_ms))},
          {"gflops", result.flops() / median_ms / 1e6},
          {"gbs", result.bytes_moved() / median_ms / 1e6},
          {"warm_ups", boundary.warm_ups},
          {"samples_ms", boundary.samples_ms},
          {"issue_samples_ms", boundary.issue_samples_ms}};
}

Json once_json(const OneTimeCosts& once) {
  return {{"read", once.read_ms},
          {"context", once.context_ms},
          {"buffers", once.buffers_ms},
          {"prepare", once.prepare_ms},
          {"first_launch", once.first_launch_ms},
          {"write", once.write_ms},
          {"check", once.check_ms}};
}

Json limit_json(const RunResult& result) {
  const Limit limit = find_limit(result);
  return {{"kind", limit.kind},
          {"text", limit.text},

          {"operations_per_s", result.yardsticks.operations_per_s},
          {"launch_ms", result.yardsticks.launch_ms},
          {"latency_ms", result.yardsticks.latency_ms}};
}

Json conditions_json(const Conditions& conditions) {
  const auto known = [](const auto& value) { return value ? Json(*value) : Json("unknown"); };
  return {{"driver_version", known(conditions.driver_version)},
          {"other_processes", known(conditions.other_processes)},
          {"throttling", known(conditions.throttling)},
          {"lowest_clock_mhz", known(conditions.lowest_clock_mhz)}};
}

Json check_json(const RunResult& result) {
  if (!result.verdict) return {{"status", "off"}};
  const Verdict& verdict = *result.verdict;
  // JSON has no numbers for these.
  const auto number = [](double value) -> Json {
    return std::isfinite(value) ? Json(value)
                                : Json(std::isnan(value) ? "NAN"
                                       : value < 0       ? "-INF"
                                                         : "INF");
  };
  Json listed = Json::array();
  for (const WrongEntry& entry : verdict.first_wrong) {
    listed.push_back({{"row", entry.row},
                      {"column", entry.column},
                      {"expected", number(entry.expected)},
                      {"found", number(entry.found)},
                      {"pattern", entry.pattern}});
  }
  return {{"status", verdict.passed() ? "pass" : "fail"},
          {"checked", verdict.checked},
          {"sampled", verdict.checked < verdict.total},
          {"allowed_ulps", verdict.allowed_ulps},
          {"proves_little", verdict.proves_little},
          {"wrong", verdict.wrong},
          {"pattern", verdict.pattern},
          {"fault", verdict.fault},
          {"when", result.circumstance},
          {"first_wrong", listed},
          {"text", describe(verdict, result.subject)}};
}

}  // namespace

Json to_json(const DeviceFacts& device) {
  Json json{{"backend", device.emulated ? "cpu" : "gpu"},
            {"name", device.name},
            {"description", describe(device)},
            {"host_compiler", device.host_compiler}};
  if (device.emulated) return json;
  json.update({{"number", device.number},
               {"architecture", device.architecture},
               {"uuid", device.uuid},
               {"multiprocessors", device.multiprocessors},
               {"threads_per_multiprocessor", device.threads_per_multiprocessor},
               {"blocks_per_multiprocessor", device.blocks_per_multiprocessor},
               {"registers_per_multiprocessor", device.registers_per_multiprocessor},
               {"copy_engines", device.copy_engines},
               {"watchdog", device.watchdog},
               {"clock_mhz", device.clock_mhz},
               {"peak_memory_gbs", device.peak_memory_gbs},
               {"l2_bytes", device.l2_bytes},
               {"memory_bytes", device.memory_bytes},
               {"free_memory_bytes", device.free_memory_bytes},
               {"driver", device.driver},
               {"runtime", device.runtime},
               {"built_for", device.built_for}});
  return json;
}

Json to_json(const RunResult& result) {
  return {{"format", 1},
          {"command", result.command},
          {"started", result.started},
          {"settings", settings_json(result.settings, result.arithmetic.type)},
          {"operations", result.arithmetic.operations},
          {"device", to_json(result.device)},
          {"matrix", matrix_json(result.matrix)},
          {"flops", result.flops()},
          {"bytes_moved", result.bytes_moved()},
          {"counts",
           {{"kernels", counts_json(result.kernels.counts)},
            {"complete", counts_json(result.complete.counts)}}},
          {"kernels", times_json(result.kernels, result)},
          {"complete", times_json(result.complete, result)},
          {"once_ms", result.is_timed() ? once_json(result.once) : Json()},
          {"limit", result.is_timed() ? limit_json(result) : Json()},
          {"conditions", conditions_json(result.conditions)},
          {"doubts", result.is_timed() ? Json(doubts_about(result)) : Json::array()},
          {"check", check_json(result)}};
}

std::string json_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json read_json(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return nullptr;
  Json json = Json::parse(read_text(path), nullptr, false);
  return json.is_discarded() ? Json() : json;
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace toy
