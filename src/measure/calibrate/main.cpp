// Measures a GPU, and prints its row for the CPU back end's estimates.
//
// usage: calibrate [DEVICE]
#include <cmath>

#include "common/error.hpp"
#include "common/format.hpp"
#include "device/device.hpp"
#include "emulator/hardware/card.hpp"
#include "measure/calibrate/strains.hpp"
#include "measure/ceilings.hpp"

namespace toy {
namespace {

// The newest that the table has, and that is not newer than the device.
emulator::Architecture architecture_of(const DeviceFacts& device) {
  emulator::Architecture nearest = emulator::architectures[0];
  for (const emulator::Architecture& one : emulator::architectures) {
    if (one.number <= std::stoi(device.architecture.substr(3))) nearest = one;
  }
  return nearest;
}

emulator::Card measure_card(const DeviceFacts& device) {
  emulator::Card card{"own", "an " + device.name, false, architecture_of(device)};
  card.multiprocessors = device.multiprocessors;
  card.clock_ghz = measure_clock_ghz();
  const auto lanes_for = [&](Type type) {
    return measure_operation_rate(device, type, Op::fma) / 1e9 / card.clock_ghz /
           card.multiprocessors;
  };
  card.float_lanes = lanes_for(Type::float32);
  card.double_lanes = lanes_for(Type::float64);
  card.double_cycles = measure_double_cycles();
  const LoadCycles loads = measure_load_cycles(device);
  card.l1_cycles = loads.l1;
  card.l2_cycles = loads.l2;
  card.dram_cycles = loads.dram;
  card.l2_mib = 1.0 * device.l2_bytes / (1 << 20);
  card.l2_gbs = measure_l2_gbs(device);
  card.l2_request_ns = measure_l2_request_ns(device);
  card.dram_gbs =
      measure_memory_gbs(device, std::min<Index>(device.free_memory_bytes / 4, 1 << 30));
  card.block_ns = measure_block_ns();
  card.atomic_ns = measure_atomic_ns();

  card.launch_us = 1e3 * measure_launch_ms();
  card.round_trip_us = 1e3 * measure_latency_ms();
  card.graph_node_us = measure_graph_node_us();
  const TransferRates transfers = measure_transfers(64 << 20);
  card.pinned_gbs = (transfers.to_device_gbs + transfers.to_host_gbs) / 2;
  card.both_ways_gbs = transfers.both_ways_gbs;
  card.pageable_gbs = measure_pageable_gbs();
  return card;
}

}  // namespace
}  // namespace toy

int main(int argc, char** argv) {
  using namespace toy;
  return exit_status_of("calibrate", [&] {
    print("{}\n", row_of(measure_card(open_device(argc > 1 ? std::stoi(argv[1]) : 0))));
    return exit_fine;
  });
}
