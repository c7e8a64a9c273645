// mylab roofline: one kernel at rising operation counts, under this GPU's measured roofs.
#include <algorithm>

#include "common/format.hpp"
#include "common/resources.hpp"
#include "common/text.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// The roofs are measurements too, and a little above one is still on it.
constexpr double roof_tolerance = 1.05;

// Several times L2, so that memory is what is measured, yet within the card's and the host's
// memory.
Index data_bytes_for(const DeviceFacts& device) {
  // The CPU back end is slow. With less, the start of a kernel would be much of its estimate.
  if (device.emulated) return 64 << 20;
  const Index wanted = std::max<Index>(6 * device.l2_bytes, 1 << 28);
  const Index room =
      std::min(device.free_memory_bytes / 4, static_cast<Index>(host_memory_bytes() / 24));
  return std::max<Index>(std::min(wanted, room) >> 20, 1) << 20;
}

void measure_roofline(Experiment& experiment) {
  Axes axes = parse_axes(experiment.plan().words);
  const std::vector<std::string> counts = std::exchange(
      suggest(axes, "OPERATIONS", {"1", "4", "16", "32", "64", "128", "256", "1024"}), {"1"});
  const std::string tiny = "uniform:columns=1,nonzeros=1000";
  suggest(axes, "INPUT", {tiny});
  Setup setup = single_setup(axes, "roofline");

  // A first run tells the type and the operation, which may be set in the source.
  experiment.run({{{setup, "settings"}}});
  if (!all_succeeded(experiment.record())) return;
  const Arithmetic arithmetic = experiment.record().runs[0].report->arithmetic;
  const Index bytes = data_bytes_for(experiment.record().device);
  if (setup.input == tiny) {  // Few columns, so that a kernel for each still fills the GPU.
    setup.input =
        format("uniform:columns=4,nonzeros={}Ki", bytes / bytes_per_value(arithmetic.type) >> 10);
  }
  experiment.probe({std::to_string(bytes), std::string(name_of(arithmetic.type)),
                    std::string(name_of(arithmetic.op))});

  std::vector<Batch> batches;
  for (const std::string& count : counts) {
    setup.operations = std::stoi(count);
    batches.push_back({{setup, "point"}});
  }
  experiment.run(batches);
}

std::string why_above(const Record& record, const Run& run, bool memory_bound) {
  if (!memory_bound) {
    return "the kernel cannot have done every operation. Did the code or the compiler find a "
           "shortcut? If not, the roof was measured while the GPU was busy or slow";
  }
  if (record.device.emulated || run.report->bytes_moved < 8.0 * record.device.l2_bytes) {
    return "the data is small compared with the L2 cache, so many writes never reached memory. Use "
           "a larger input";
  }
  return "the kernel moved data faster than a device copy did. Was the GPU busy while the roof was "
         "measured?";
}

void analyse_roofline(const Record& record, Analysis& analysis) {
  const Runs points = runs_in_role(record, "point");
  if (points.empty()) return;
  const Type type = record.runs[0].report->arithmetic.type;
  const Op op = record.runs[0].report->arithmetic.op;
  const Ceilings& ceilings = record.probes.back().output.ceilings.value();
  const double gbs = ceilings.memory_gbs;
  const double gflops = ceilings.operations_per_s.at({type, op}) / 1e9 * flops_per_operation(op);
  analysis.summary = {{"type", name_of(type)},
                      {"op", name_of(op)},
                      {"memory_gbs", gbs},
                      {"peak_gflops", gflops},
                      {"ridge_flop_per_byte", gflops / gbs},
                      {"ridge_operations", ceilings.ridge_operations(type, op)}};
  analysis.findings = {
      format("Roofs for {} {}: {} GB/s and {} GFLOP/s. They meet at {} FLOP/byte, which is "
             "OPERATIONS={:.0f}.",
             name_of(type), name_of(op), three_digits(gbs), three_digits(gflops),
             three_digits(gflops / gbs), ceilings.ridge_operations(type, op))};

  for (const Run* run : points) {
    Row& row = analysis.table.emplace_back(setting_cells(*run, {"OPERATIONS"}));
    if (record.has_ms(*run)) {
      const double ms = record.ms_of(*run);
      const Times times = run->is_timed() ? record.times_of(*run)
                                          : Times{ms, std::nullopt, run->report->flops / ms / 1e6,
                                                  run->report->bytes_moved / ms / 1e6};
      const std::string kind = record.device.emulated ? "estimated_" : "";
      const bool memory_bound = times.gbs / gbs > times.gflops / gflops;
      const double share = memory_bound ? times.gbs / gbs : times.gflops / gflops;
      row.insert(row.end(), {{"FLOP/byte", run->report->flops / run->report->bytes_moved},
                             {record.ms_heading(), ms}});
      if (run->is_timed())
        row.emplace_back("spread_%", times.spread ? Json(100 * *times.spread) : Json());
      row.insert(row.end(), {{kind + "GFLOP/s", times.gflops},
                             {kind + "GB/s", times.gbs},
                             {"roof", memory_bound ? "memory" : "arithmetic"},
                             {kind + "of_roof_%", 100 * share}});
      if (share > roof_tolerance) {
        row.emplace_back("mark", "above the roof");
        analysis.warnings.push_back(label_of(*run, {"OPERATIONS"}) +
                                    " is above the roof: " + why_above(record, *run, memory_bound));
      }
    }
    row.emplace_back("check", check_cell(*run));
  }
}

}  // namespace

const ExperimentKind roofline_kind{"roofline", measure_roofline, analyse_roofline};

}  // namespace toy::mylab
