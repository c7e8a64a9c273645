// mylab timeline: the kernels and copies of one complete() step, on their streams.
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"

namespace toy::mylab {
namespace {

void measure_timeline(Experiment& experiment) {
  experiment.run({{{single_setup(parse_axes(experiment.plan().words), "timeline")}}});
  if (const std::optional<Trace>& trace = experiment.record().runs[0].trace)
    write_text(experiment.folder() / "trace.json", trace->json.one_line() + "\n");
}

std::string summed(const Trace& trace, std::string_view kind) {
  double microseconds = 0;
  for (const Json& event : trace.json["traceEvents"].items()) {
    if (event["ph"] == "X" && event["cat"].text() == kind) microseconds += event["dur"].number();
  }
  return format_ms(microseconds / 1e3);
}

void analyse_timeline(const Record& record, Analysis& analysis) {
  const Run& run = record.runs.at(0);
  if (!run.trace) {
    analysis.findings = {"No timeline:\n" + first_lines(run.output, 20)};
    return;
  }
  const Overlap& overlap = run.trace->overlap;
  const double untraced_ms = record.ms_of(run);
  const double traced_ms = overlap.span_us / 1e3;
  const double reached = overlap.at_a_time();
  analysis.summary = run.trace->summary;
  analysis.summary.emplace_back("overlap", reached);
  const std::string kind = record.device.emulated ? "estimated_" : "";
  Row& row =
      analysis.table.emplace_back(Row{{"TOY", run.setup.toy}, {record.ms_heading(), untraced_ms}});
  if (!record.device.emulated) row.emplace_back("traced_ms", traced_ms);
  row.insert(row.end(), {{kind + "busy_ms", overlap.busy_us / 1e3},
                         {kind + "one_by_one_ms", overlap.summed_us / 1e3},
                         {kind + "overlap", reached},
                         {"most_kernels_at_once", overlap.most_kernels_at_once},
                         {kind + "copy_beside_kernel_ms", overlap.copy_beside_kernel_us / 1e3}});
  analysis.findings = {
      format("Times, added up: copies in {}, kernels {}, copies out {}.",
             summed(*run.trace, "copy in"), summed(*run.trace, "kernel"),
             summed(*run.trace, "copy out")),
      format("Overlap: all the work adds up to {}, and the GPU was busy for {}. So on average, {} "
             "ran at a time. Kernels at once: at most {}.",
             format_ms(overlap.summed_us / 1e3), format_ms(overlap.busy_us / 1e3),
             three_digits(reached), overlap.most_kernels_at_once),
      "Open trace.json at https://ui.perfetto.dev to zoom in."};
  if (traced_ms > 1.2 * untraced_ms) {
    analysis.warnings.push_back(
        format("tracing slows launches: complete() takes {} without tracing, and {} in the "
               "picture. So the gaps in the picture are too wide",
               format_ms(untraced_ms), format_ms(traced_ms)));
  }
}

}  // namespace

const ExperimentKind timeline_kind{"timeline", measure_timeline, analyse_timeline};

}  // namespace toy::mylab
