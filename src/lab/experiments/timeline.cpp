// mylab timeline: the kernels and copies of one complete() step, on their streams.
#include <fmt/format.h>

#include "common/output_file.hpp"
#include "common/text.hpp"
#include "lab/experiments/runs.hpp"

namespace toy::lab {
namespace {

void measure(Experiment& experiment) {
  experiment.run({{{single_setup(parse_axes(experiment.plan().words), "timeline")}}});
  const Json& run = experiment.record()["runs"][0];
  if (succeeded(run)) write_text(experiment.folder() / "trace.json", run["trace"].dump() + "\n");
}

void analyse(Json& record) {
  const Json& run = record["runs"].at(0);
  if (!succeeded(run)) {
    record["findings"].push_back("No timeline:\n" +
                                 first_lines(run["output"].get<std::string>(), 20));
    return;
  }
  const Json& overlap = run["trace"]["otherData"];
  const auto ms = [&](const char* name) { return overlap[name].get<double>() / 1e3; };
  const double untraced_ms = median_ms_of(record, run);
  const double reached = ms("busy_us") > 0 ? ms("summed_us") / ms("busy_us") : 1;
  record["summary"] = overlap;
  record["summary"]["overlap"] = reached;
  record["table"].push_back({{"TOY", run["setup"]["TOY"]},
                             {"median_ms", untraced_ms},
                             {"traced_ms", ms("span_us")},
                             {"busy_ms", ms("busy_us")},
                             {"one_by_one_ms", ms("summed_us")},
                             {"overlap", reached},
                             {"most_kernels_at_once", overlap["most_kernels_at_once"]},
                             {"copy_beside_kernel_ms", ms("copy_beside_kernel_us")}});
  record["findings"].push_back(
      fmt::format("Overlap: {} of kernels and copies ran in {}, which is {} at a time. Kernels at "
                  "once: at most {}.",
                  format_ms(ms("summed_us")), format_ms(ms("busy_us")), three_digits(reached),
                  overlap["most_kernels_at_once"].get<int>()));
  record["findings"].push_back("Open trace.json at https://ui.perfetto.dev to zoom in.");
  if (ms("span_us") > 1.2 * untraced_ms) {
    record["warnings"].push_back(
        fmt::format("tracing slows launches: the step takes {} untraced and {} in the picture, so "
                    "its gaps are too wide",
                    format_ms(untraced_ms), format_ms(ms("span_us"))));
  }
}

}  // namespace

const Method timeline_method{measure, analyse};

}  // namespace toy::lab
