// mylab roofline: one kernel at rising operation counts, under this GPU's measured roofs.
#include <fmt/format.h>

#include "common/text.hpp"
#include "lab/experiments/runs.hpp"
#include "matrix/matrix.hpp"

namespace toy::lab {
namespace {

// The roofs are measurements too, and a little above one is still on it.
constexpr double roof_tolerance = 1.05;

// Several times L2, so that memory is what is measured, yet within the card's and the host's
// memory.
Index data_bytes_for(const Json& device) {
  const double wanted = std::max(6 * device["l2_bytes"].get<double>(), 0x1p28);
  const double room =
      std::min(device["free_memory_bytes"].get<double>() / 4, host_memory_bytes() / 24);
  return std::max<Index>(static_cast<Index>(std::min(wanted, room)) >> 20, 1) << 20;
}

void measure(Experiment& experiment) {
  Axes axes = parse_axes(experiment.plan().words);
  suggest(axes, "OPERATIONS", {"1", "4", "16", "32", "64", "128", "256", "1024"});
  const auto counts = std::find_if(axes.begin(), axes.end(),
                                   [](const auto& axis) { return axis.first == "OPERATIONS"; });
  const std::vector<std::string> operations = std::exchange(counts->second, {"1"});
  const std::string tiny = "uniform:columns=1,nonzeros=1000";
  suggest(axes, "INPUT", {tiny});
  Setup setup = single_setup(axes, "roofline");

  // A first run tells the type and the operation, which may be set in the source.
  experiment.run({{{setup, "settings"}}});
  const Json first = experiment.record()["runs"][0];
  if (!succeeded(first)) return;
  const std::string type = first["report"]["settings"]["MU1"];
  const Index bytes = data_bytes_for(experiment.record()["device"]);
  if (setup["INPUT"] == tiny) {  // Few columns, so that a kernel for each still fills the GPU.
    setup["INPUT"] = fmt::format("uniform:columns=4,nonzeros={}Ki",
                                 bytes / bytes_per_value(*named(all_types, type)) >> 10);
  }
  experiment.probe({std::to_string(bytes), type, first["report"]["settings"]["MU2"]});

  std::vector<Batch> batches;
  for (const std::string& count : operations) {
    setup["OPERATIONS"] = count;
    batches.push_back({{setup, "point"}});
  }
  experiment.run(batches);
}

std::string why_above(const Json& record, const Json& run, bool memory_bound) {
  if (!memory_bound) {
    return "the kernel cannot have done every operation. Did the code or the compiler find a "
           "shortcut? If not, the roof was measured while the GPU was busy or slow";
  }
  if (run["report"]["bytes_moved"] < 8 * record["device"]["l2_bytes"].get<double>()) {
    return "the data is small beside L2, so many writes never reached memory. Use a larger input";
  }
  return "the kernel moved data faster than a device copy did. Was the GPU busy while the roof was "
         "measured?";
}

void analyse(Json& record) {
  const std::vector<Json> runs = runs_in_role(record, "point");
  if (runs.empty()) return;
  const Json& settings = record["runs"][0]["report"]["settings"];
  const std::string type = settings["MU1"];
  const std::string op = settings["MU2"];
  const Json& ceilings = record["probes"].back()["output"]["ceilings"];
  const double gbs = ceilings["memory_gbs"];
  const double gops = ceilings["operations_per_s"][type][op].get<double>() / 1e9;
  const double gflops = gops * flops_per_operation(*named(all_ops, op));
  const double ridge_operations = gops / gbs * 2 * bytes_per_value(*named(all_types, type));
  record["summary"] = {{"type", type},
                       {"op", op},
                       {"memory_gbs", gbs},
                       {"peak_gflops", gflops},
                       {"ridge_flop_per_byte", gflops / gbs},
                       {"ridge_operations", ridge_operations}};
  record["findings"].push_back(
      fmt::format("Roofs for {} {}: {} GB/s and {} GFLOP/s. They meet at {} FLOP/byte, which is "
                  "OPERATIONS={:.0f}.",
                  type, op, three_digits(gbs), three_digits(gflops), three_digits(gflops / gbs),
                  ridge_operations));

  for (const Json& run : runs) {
    Json row = setting_cells(run, {"OPERATIONS"});
    if (is_timed(run)) {
      const Json& times = times_of(record, run);
      const double of_memory = times["gbs"].get<double>() / gbs;
      const double of_arithmetic = times["gflops"].get<double>() / gflops;
      const double share = std::max(of_memory, of_arithmetic);
      row.update({{"FLOP/byte", run["report"]["flops"].get<double>() /
                                    run["report"]["bytes_moved"].get<double>()},
                  {"median_ms", times["median_ms"]},
                  {"spread_%",
                   times["spread"].is_null() ? Json() : Json(100 * times["spread"].get<double>())},
                  {"GFLOP/s", times["gflops"]},
                  {"GB/s", times["gbs"]},
                  {"roof", of_memory > of_arithmetic ? "memory" : "arithmetic"},
                  {"of_roof_%", 100 * share}});
      if (share > roof_tolerance) {
        row["mark"] = "above the roof";
        record["warnings"].push_back(label_of(run, {"OPERATIONS"}) + " is above the roof: " +
                                     why_above(record, run, of_memory > of_arithmetic));
      }
    }
    row["check"] = succeeded(run) ? "pass" : run["failure"];
    record["table"].push_back(row);
  }
}

}  // namespace

const Method roofline_method{measure, analyse};

}  // namespace toy::lab
