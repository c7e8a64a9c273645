// mylab device, once the tools are known to fit: the GPU's properties and its measured ceilings.
#include <fmt/format.h>

#include "common/text.hpp"
#include "lab/experiments/runs.hpp"
#include "lab/table.hpp"

namespace toy::lab {
namespace {

void measure(Experiment& experiment) {
  const Index free_bytes = experiment.probe({})["device"]["free_memory_bytes"];
  experiment.probe({std::to_string(std::min<Index>(1 << 30, free_bytes / 4))});
}

void describe_properties(const Json& device, Json& findings) {
  const int multiprocessors = device["multiprocessors"];
  const int threads = device["threads_per_multiprocessor"];
  const int blocks = device["blocks_per_multiprocessor"];
  findings.push_back(
      fmt::format("{} multiprocessors (SMs) run at up to {} MHz. A block stays on one of them.",
                  multiprocessors, cell_text(device["clock_mhz"])));
  findings.push_back(
      fmt::format("An SM holds {} threads ({} warps of 32) in at most {} blocks, so blocks under "
                  "{} threads cannot fill it.",
                  with_commas(threads), threads / 32, blocks, threads / blocks));
  findings.push_back(fmt::format("It takes {} threads to fill the GPU.",
                                 with_commas(Index{multiprocessors} * threads)));
  findings.push_back(fmt::format(
      "Memory: {} free of {}, with a peak of {} GB/s on paper. Data under {} fits in the L2 cache.",
      format_bytes(device["free_memory_bytes"]), format_bytes(device["memory_bytes"]),
      cell_text(device["peak_memory_gbs"]), format_bytes(device["l2_bytes"])));
  findings.push_back(fmt::format(
      "Copy engines, which work beside the kernels: {}. With two, copies in and out overlap.",
      cell_text(device["copy_engines"])));
  if (device["watchdog"] == true)
    findings.push_back(
        "This GPU drives a display, whose watchdog stops kernels after a few seconds.");
}

void analyse(Json& record) {
  const Json& ceilings = record["probes"].back()["output"]["ceilings"];
  const auto add = [&](const std::string& name, double value, const char* unit) -> Json& {
    record["table"].push_back({{"ceiling", name}, {"value", value}, {"unit", unit}});
    return record["table"].back();
  };
  const double gbs = ceilings["memory_gbs"];
  add("memory, read + written", gbs, "GB/s");
  add("host to device", ceilings["to_device_gbs"], "GB/s");
  add("device to host", ceilings["to_host_gbs"], "GB/s");
  add("both ways at once, each", ceilings["both_ways_gbs"], "GB/s");
  add("one more launch", 1e3 * ceilings["launch_ms"].get<double>(), "microseconds");
  add("a launch and its wait", 1e3 * ceilings["latency_ms"].get<double>(), "microseconds");
  for (const Type type : all_types) {
    for (const Op op : all_ops) {
      const double gops =
          ceilings["operations_per_s"][std::string(name_of(type))][std::string(name_of(op))]
              .get<double>() /
          1e9;
      add(fmt::format("{} {}", name_of(type), name_of(op)), gops,
          "G operations/s")["ridge_OPERATIONS"] = gops / gbs * 2 * bytes_per_value(type);
    }
  }
  describe_properties(record["device"], record["findings"]);
}

}  // namespace

const Method device_method{measure, analyse};

}  // namespace toy::lab
