// mylab device, once the tools are known to fit: the GPU's properties and its measured ceilings.
#include <algorithm>

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"

namespace toy::mylab {
namespace {

void measure_device(Experiment& experiment) {
  experiment.probe({});
  const Index free_bytes = experiment.record().device.free_memory_bytes;
  experiment.probe({std::to_string(std::min<Index>(1 << 30, free_bytes / 4))});
}

std::vector<std::string> describe_properties(const DeviceFacts& device) {
  const int threads = device.threads_per_multiprocessor;
  const int blocks = device.blocks_per_multiprocessor;
  std::vector<std::string> findings{
      format("{} multiprocessors (SMs) run at up to {} MHz. Each block runs on one SM.",
             device.multiprocessors, three_digits(device.clock_mhz)),
      format("An SM has room for {} threads ({} warps of 32), but for at most {} blocks. So blocks "
             "of fewer than {} threads cannot fill an SM.",
             with_commas(threads), threads / 32, blocks, threads / blocks),
      format("It takes {} threads to fill the GPU.",
             with_commas(Index{device.multiprocessors} * threads)),
      format("Memory: {} free of {}, with a peak of {} GB/s on paper. Data under {} fits in the L2 "
             "cache.",
             format_bytes(device.free_memory_bytes), format_bytes(device.memory_bytes),
             three_digits(device.peak_memory_gbs), format_bytes(device.l2_bytes)),
      format("Copy engines: {}. A copy engine copies while kernels run. With two engines, a copy "
             "to the GPU can also overlap a copy from the GPU.",
             device.copy_engines)};
  if (device.watchdog)
    findings.emplace_back(
        "This GPU drives a display, whose watchdog stops kernels after a few seconds.");
  return findings;
}

void analyse_device(const Record& record, Analysis& analysis) {
  const Ceilings& ceilings = record.probes.back().output.ceilings.value();
  const auto add = [&](const std::string& name, double value, const char* unit) -> Row& {
    return analysis.table.emplace_back(Row{{"ceiling", name}, {"value", value}, {"unit", unit}});
  };
  add("memory, read + written", ceilings.memory_gbs, "GB/s");
  add("host to device", ceilings.to_device_gbs, "GB/s");
  add("device to host", ceilings.to_host_gbs, "GB/s");
  add("both ways at once, each", ceilings.both_ways_gbs, "GB/s");
  add("one more launch", 1e3 * ceilings.launch_ms, "microseconds");
  add("a launch and its wait", 1e3 * ceilings.latency_ms, "microseconds");
  for (const auto& [operation, rate] : ceilings.operations_per_s) {
    const auto& [type, op] = operation;
    add(format("{} {}", name_of(type), name_of(op)), rate / 1e9, "G operations/s")
        .emplace_back("ridge_OPERATIONS", ceilings.ridge_operations(type, op));
  }
  analysis.findings = describe_properties(record.device);
}

}  // namespace

const ExperimentKind device_kind{"device", measure_device, analyse_device};

}  // namespace toy::mylab
