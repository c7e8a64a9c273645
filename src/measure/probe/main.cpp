// Prints a GPU's properties and measured ceilings as JSON, for mylab, which does not link CUDA.
//
// usage: probe DEVICE                 the properties alone
//        probe DEVICE BYTES           with every ceiling, on buffers of that size
//        probe DEVICE BYTES TYPE OP   with those of one operation
#include <cstdio>

#include "common/error.hpp"
#include "device/device.hpp"
#include "measure/ceilings.hpp"
#include "measure/clock.hpp"
#include "report/json.hpp"

namespace toy {
namespace {

Ceilings measure_ceilings(const DeviceFacts& device, Index bytes,
                          const std::vector<std::string>& only) {
  require_device_memory(2 * bytes + CacheFlusher::bytes_for(device));
  Ceilings ceilings;
  ceilings.buffer_bytes = bytes;
  for (const Type type : all_types) {
    for (const Op op : all_ops) {
      if (only.empty() || (only[0] == name_of(type) && only[1] == name_of(op)))
        ceilings.operations_per_s[{type, op}] = measure_operation_rate(device, type, op);
    }
  }
  const TransferRates transfers = measure_transfers(std::min<Index>(bytes, 256 << 20));
  ceilings.to_device_gbs = transfers.to_device_gbs;
  ceilings.to_host_gbs = transfers.to_host_gbs;
  ceilings.both_ways_gbs = transfers.both_ways_gbs;
  ceilings.memory_gbs = measure_memory_gbs(device, bytes);
  ceilings.launch_ms = measure_launch_ms();
  ceilings.latency_ms = measure_latency_ms();
  return ceilings;
}

int probe(const std::vector<std::string>& words) {
  if (words.empty() || words.size() == 3 || words.size() > 4)
    throw InputError("usage: probe DEVICE [BYTES [TYPE OP]]");
  Probe found{open_device(std::stoi(words[0])), std::nullopt};
  if (words.size() > 1 && !emulated) {
    found.ceilings =
        measure_ceilings(found.device, std::stoll(words[1]), {words.begin() + 2, words.end()});
  }
  std::fputs(to_json(found).indented().c_str(), stdout);
  return exit_fine;
}

}  // namespace
}  // namespace toy

int main(int argc, char** argv) {
  return toy::exit_status_of("probe", [&] { return toy::probe({argv + 1, argv + argc}); });
}
