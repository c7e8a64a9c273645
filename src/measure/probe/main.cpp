// Prints a GPU's properties and measured ceilings as JSON, for mylab, which does not link CUDA.
// On the CPU back end the ceilings are estimates.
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

#ifdef MYTOY_EMULATOR
#include "emulator/tools/timing/timer.hpp"
#endif

namespace toy {
namespace {

Ceilings measure_ceilings(const DeviceFacts& device, Index bytes,
                          const std::vector<std::string>& only) {
  Ceilings ceilings;
  ceilings.buffer_bytes = bytes;
  for (const Type type : all_types) {
    for (const Op op : all_ops) {
      if (only.empty() || (only[0] == name_of(type) && only[1] == name_of(op)))
        ceilings.operations_per_s[{type, op}] = measure_operation_rate(device, type, op);
    }
  }
#ifdef MYTOY_EMULATOR
  const emulator::Card& card = emulator::estimated_card();
  return {bytes,
          card.dram_gbs,
          card.pinned_gbs,
          card.pinned_gbs,
          card.both_ways_gbs,
          card.launch_us / 1e3,
          card.round_trip_us / 1e3,
          ceilings.operations_per_s};
#else
  require_device_memory(2 * bytes + CacheFlusher::bytes_for(device));
  const TransferRates transfers = measure_transfers(std::min<Index>(bytes, 256 << 20));
  ceilings.to_device_gbs = transfers.to_device_gbs;
  ceilings.to_host_gbs = transfers.to_host_gbs;
  ceilings.both_ways_gbs = transfers.both_ways_gbs;
  ceilings.memory_gbs = measure_memory_gbs(device, bytes);
  ceilings.launch_ms = measure_launch_ms();
  ceilings.latency_ms = measure_latency_ms();
  return ceilings;
#endif
}

int probe(const std::vector<std::string>& words) {
  if (words.empty() || words.size() == 3 || words.size() > 4)
    throw InputError("usage: probe DEVICE [BYTES [TYPE OP]]");
  Probe found{open_device(std::stoi(words[0])), std::nullopt};
  if (words.size() > 1) {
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
