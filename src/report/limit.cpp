#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "report/result.hpp"

namespace toy {

MeasuredLimit find_limit(const RunResult& result) {
  const double kernels_ms = median(result.kernels.samples_ms);
  const Counts& counts = result.kernels.counts;
  const Yardsticks& yardsticks = result.yardsticks;
  const double memory_share =
      result.work.bytes_moved / kernels_ms / 1e6 / result.device.peak_memory_gbs;
  const double arithmetic_share =
      result.work.operations / kernels_ms * 1e3 / yardsticks.operations_per_s;
  const std::string memory =
      format("{} of the memory's peak of {} GB/s", format_percent(memory_share),
             three_digits(result.device.peak_memory_gbs));
  const std::string arithmetic =
      format("{} of this GPU's measured rate for {} {}", format_percent(arithmetic_share),
             name_of(result.arithmetic.type), name_of(result.arithmetic.op));

  if (memory_share >= 0.7 && memory_share >= 0.9 * arithmetic_share)
    return {"memory", "the kernels reach " + memory};
  if (arithmetic_share >= 0.7) return {"arithmetic", "the kernels reach " + arithmetic};

  // A host also stalls in its launches when slow kernels have filled the queue. It is the limit
  // only if empty kernels would have taken much of the time too.
  const double issue_share = median(result.kernels.issue_samples_ms) / kernels_ms;
  const bool launches_cost_it =
      counts.launches > 1 && counts.launches * yardsticks.launch_ms >= 0.4 * kernels_ms;
  // Each operation waits at least four cycles for the one before.
  const double chain_ms = 4.0 * result.arithmetic.operations / result.device.clock_mhz / 1e3;
  const bool kernels_are_short = chain_ms < yardsticks.launch_ms;
  const char* see = result.is_game() ? " (see MU4, MU5)" : "";
  if (counts.graph_launches > 0 && kernels_are_short && launches_cost_it) {
    return {"launches", format("even from a graph, each of {} takes {} microseconds{}",
                               counted(counts.launches, "kernel"),
                               three_digits(1e3 * kernels_ms / counts.launches), see)};
  }
  if (counts.graph_launches == 0 && launches_cost_it && issue_share >= 0.7) {
    return {"launches", "the host spent " + format_percent(issue_share) +
                            " of the time launching kernels" + see};
  }
  if (kernels_ms < 3 * yardsticks.latency_ms) {
    return {"latency", "an empty kernel takes " + format_ms(yardsticks.latency_ms) +
                           " too: use a larger input" +
                           (result.is_game() ? " or more OPERATIONS" : "")};
  }
  if (!result.is_game()) {
    return {
        "neither",
        format(
            "{}. mylab profile shows whether threads wait for each other, or waste what they fetch",
            arithmetic_share > memory_share ? arithmetic : memory)};
  }
  const double room =
      1.0 * result.device.multiprocessors * result.device.threads_per_multiprocessor;
  const double values_per_kernel =
      1.0 * result.matrix.nonzeros / std::max<Index>(counts.launches, 1);
  if (values_per_kernel < room) {
    return {
        "small kernels",
        format(
            "a kernel has {} values on average, and the GPU has room for {} threads (see MU4, MU5)",
            with_commas(static_cast<Index>(values_per_kernel)),
            with_commas(static_cast<Index>(room)))};
  }
  return {"neither",
          format("{}, and {}. The GPU has too little work to do at one time (see MU3, MU5, UNROLL)",
                 memory, arithmetic)};
}

std::vector<std::string> doubts_about(const RunResult& result) {
  std::vector<std::string> doubts;
  const Conditions& conditions = result.conditions;
  const bool is_shared = conditions.other_processes.value_or(0) > 0;
  if (is_shared)
    doubts.emplace_back("another process was using this GPU, so the times may be too long");
  if (conditions.throttling && !conditions.throttling->empty()) {
    doubts.push_back("the GPU was throttled (" +
                     join({conditions.throttling->begin(), conditions.throttling->end()}, ", ") +
                     "), so the times may be too long");
  }
  // The margin allows for a busy host. Beside another process, the yardstick can be far too low.
  const double rate = result.work.operations / median(result.kernels.samples_ms) * 1e3;
  if (!is_shared && rate > 1.5 * result.yardsticks.operations_per_s) {
    doubts.push_back(
        format("the kernels ran {} times as fast as this GPU does {} {}. If the code or the "
               "compiler found a shortcut, the rates count work that was not done",
               three_digits(rate / result.yardsticks.operations_per_s),
               name_of(result.arithmetic.type), name_of(result.arithmetic.op)));
  }
  return doubts;
}

}  // namespace toy
