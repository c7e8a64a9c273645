#include "mylab/experiments/record_folder.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/switches.hpp"
#include "common/text.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

std::string bullet(const std::string& text) { return "- " + markdown_text(text) + "\n"; }

// The distinct descriptions that `describe` gives of the runs that succeeded.
std::string distinct(const Record& record, const char* separator,
                     const std::function<std::string(const Report&)>& describe) {
  std::set<std::string> seen;
  std::vector<std::string> texts;
  for (const Run& run : record.runs) {
    if (!run.succeeded() || !run.report) continue;
    const std::string text = describe(*run.report);
    if (seen.insert(text).second) texts.push_back(text);
  }
  return texts.empty() ? "unknown" : join(texts, separator);
}

std::string describe_input(const Report& report) {
  const MatrixFacts& matrix = report.matrix;
  return format(
      "{} ({} x {}, {} nonzeros in compressed columns, {} empty and the rest {} to {} long, {})",
      matrix.name, with_commas(matrix.rows), with_commas(matrix.columns),
      with_commas(matrix.nonzeros), with_commas(matrix.empty_columns),
      with_commas(matrix.shortest_column), with_commas(matrix.longest_column),
      format_bytes(1.0 * matrix.nonzeros * bytes_per_value(report.arithmetic.type)));
}

std::string describe_settings(const Record& record) {
  const auto operations = [](const Report& report) {
    const Arithmetic& arithmetic = report.arithmetic;
    return arithmetic.exercise.empty() ? std::to_string(arithmetic.operations)
                                       : "none, in " + arithmetic.exercise;
  };
  std::string text = "OPERATIONS " + distinct(record, ", ", operations);
  for (const auto& one : switch_table::all) {
    const auto value = [&](const Report& report) {
      return report.settings.count(one.name) > 0 ? report.settings.at(one.name) : "its own";
    };
    text += format("; {} {}", one.name, distinct(record, ", ", value));
  }
  return text;
}

std::string setup_section(const Record& record) {
  const DeviceFacts& device = record.device;
  std::string text = bullet("Device: " + describe(device));
  if (!device.emulated) {
    text += bullet(format("Device memory: {} free of {}, and {} of L2",
                          format_bytes(device.free_memory_bytes), format_bytes(device.memory_bytes),
                          format_bytes(device.l2_bytes)));
    const auto driver = [](const Report& report) {
      return report.conditions.driver_version.value_or("unknown");
    };
    text += bullet(format("Software: nvcc and runtime {} for {}, {}, driver {} (CUDA {})",
                          device.runtime, device.built_for, device.host_compiler,
                          distinct(record, "; ", driver), device.driver));
  }
  if (record.runs.empty()) return text;
  const bool has_settings = record.plan.experiment != compare_programs_kind.name;
  if (has_settings) {
    text += bullet("Input: " + distinct(record, "; ", describe_input));
    text += bullet("Settings: " + describe_settings(record));
  }
  for (const auto& [name, copy] : record.sources)
    text += bullet(format("Source: {}, kept as {}", name, copy));
  if (!has_settings) return text;
  const std::vector<std::string> changed = varying(record, all_runs(record));
  return text +
         bullet("Changed between runs: " + (changed.empty() ? "nothing" : join(changed, ", ")));
}

std::string describe_other_processes(const Report& report) {
  const std::optional<int>& count = report.conditions.other_processes;
  return count ? with_commas(*count) : "unknown";
}

std::string describe_throttling(const Report& report) {
  const auto& causes = report.conditions.throttling;
  return !causes           ? "unknown"
         : causes->empty() ? "none"
                           : join({causes->begin(), causes->end()}, " and ");
}

std::string measurement_section(const Record& record) {
  const std::vector<Run>& runs = record.runs;
  std::string text =
      bullet(format("{} from {}, {}. commands.txt has each command and its output.",
                    counted(static_cast<Index>(runs.size() + record.probes.size()), "command"),
                    record.started, record.status()));
  if (std::none_of(runs.begin(), runs.end(), [](const Run& run) { return run.is_timed(); }))
    return text;
  const Step boundary = record.plan.boundary;
  text += bullet(
      boundary == Step::kernels
          ? "Boundary: kernels, from the first launch until the device is idle, with the values on "
            "the device."
          : "Boundary: complete, from the values in pinned host memory to the results there.");
  const auto warm_ups = [&](const Report& report) {
    return std::to_string(report.of(boundary).times.value_or(Times{}).warm_ups);
  };
  const auto repetitions = [&](const Report& report) {
    return std::to_string(report.of(boundary).times.value_or(Times{}).repetitions);
  };
  text +=
      bullet(format("Each run is a process. Warm-ups: {}. Timed repetitions: {}. Before each "
                    "repetition, the input is restored and the L2 cache is flushed. After each "
                    "repetition, the results are checked.",
                    distinct(record, " or ", warm_ups), distinct(record, " or ", repetitions)));
  return text + bullet(format("Other processes on the GPU: {}. Throttling: {}.",
                              distinct(record, " or ", describe_other_processes),
                              distinct(record, " or ", describe_throttling)));
}

std::string observation_section(const Record& record) {
  std::string text;
  for (const Table& table : record.analysis.tables_to_read()) text += markdown_table(table) + "\n";
  if (record.replay_of)
    text += "The old record beside this one:\n\n" + markdown_table(replay_table(record)) + "\n";
  for (const std::string& finding : record.analysis.findings) text += bullet(finding);
  for (const std::string& warning : record.analysis.warnings) text += bullet("Warning: " + warning);
  return text + "\n![The chart](chart.png)\n";
}

}  // namespace

std::string note_text(const Record& record) {
  const auto given = [](const std::string& text, const char* prompt) {
    return text.empty() ? std::string(prompt) : markdown_text(text);
  };
  return format(
      "# mylab {}\n\n"
      "## Question\n\n{}\n\n"
      "## Hypothesis\n\n{}\n\n"
      "## Controlled setup\n\n{}\n"
      "## Measurement\n\n{}\n"
      "## Observation\n\n{}\n"
      "## Interpretation\n\n"
      "*Yours to write: why did this happen, and what would show that you are wrong?*\n",
      record.plan.experiment, given(record.plan.question, "*None was given with --question.*"),
      given(record.plan.hypothesis, "*None was given with --hypothesis before measuring.*"),
      setup_section(record), measurement_section(record), observation_section(record));
}

}  // namespace toy::mylab
