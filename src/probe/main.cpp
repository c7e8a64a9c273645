// Prints a GPU's properties and measured ceilings as JSON, for mylab, which does not link CUDA.
//
// usage: probe DEVICE                 the properties alone
//        probe DEVICE BYTES           with every ceiling, on buffers of that size
//        probe DEVICE BYTES TYPE OP   with those of one operation
#include <cstdio>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "gpu/ceilings.hpp"
#include "gpu/clock.hpp"
#include "gpu/device.hpp"
#include "report/json.hpp"

namespace toy {
namespace {

Json measure_ceilings(const DeviceFacts& device, Index bytes,
                      const std::vector<std::string>& only) {
  require_device_memory(2 * bytes + CacheFlusher::bytes_for(device));
  Json rates;
  for (const Type type : all_types) {
    for (const Op op : all_ops) {
      if (!only.empty() && (only[0] != name_of(type) || only[1] != name_of(op))) continue;
      rates[std::string(name_of(type))][std::string(name_of(op))] =
          measure_operation_rate(device, type, op);
    }
  }
  const TransferRates transfers = measure_transfers(std::min<Index>(bytes, 256 << 20));
  return {{"buffer_bytes", bytes},
          {"memory_gbs", measure_memory_gbs(device, bytes)},
          {"to_device_gbs", transfers.to_device_gbs},
          {"to_host_gbs", transfers.to_host_gbs},
          {"both_ways_gbs", transfers.both_ways_gbs},
          {"launch_ms", measure_launch_ms()},
          {"latency_ms", measure_latency_ms()},
          {"operations_per_s", rates}};
}

int probe(const std::vector<std::string>& words) {
  if (words.empty() || words.size() == 3 || words.size() > 4)
    throw InputError("usage: probe DEVICE [BYTES [TYPE OP]]");
  const DeviceFacts device = open_device(std::stoi(words[0]));
  Json json{{"device", to_json(device)}, {"ceilings", nullptr}};
  if (words.size() > 1 && !emulated) {
    json["ceilings"] =
        measure_ceilings(device, std::stoll(words[1]), {words.begin() + 2, words.end()});
  }
  std::fputs(json_text(json).c_str(), stdout);
  return exit_fine;
}

}  // namespace
}  // namespace toy

int main(int argc, char** argv) {
  return toy::exit_status_of("probe", [&] { return toy::probe({argv + 1, argv + argc}); });
}
