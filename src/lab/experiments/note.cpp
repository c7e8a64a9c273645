// note.md: the facts are filled in, and the thinking is left to the student.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "lab/experiments/record.hpp"
#include "lab/experiments/runs.hpp"
#include "lab/table.hpp"

namespace toy::lab {
namespace {

std::string bullet(const std::string& text) { return "- " + markdown_text(text) + "\n"; }

// The distinct descriptions that `describe` gives of the runs with a report.
template <typename Describe>
std::string distinct(const Json& record, const Describe& describe, const char* separator = "; ") {
  std::vector<std::string> texts;
  for (const Json& run : record["runs"]) {
    if (!succeeded(run)) continue;
    const std::string text = describe(run["report"]);
    if (std::count(texts.begin(), texts.end(), text) == 0) texts.push_back(text);
  }
  return texts.empty() ? "unknown" : join(texts, separator);
}

std::string describe_input(const Json& report) {
  const Json& matrix = report["matrix"];
  return fmt::format("{} ({} x {}, {} nonzeros in {}, {} empty and the rest {} to {} long, {})",
                     cell_text(matrix["name"]), cell_text(matrix["rows"]),
                     cell_text(matrix["columns"]), cell_text(matrix["nonzeros"]),
                     cell_text(matrix["layout"]), cell_text(matrix["empty_columns"]),
                     cell_text(matrix["shortest_column"]), cell_text(matrix["longest_column"]),
                     format_bytes(report["bytes_moved"].get<double>() / 2));
}

std::string setup_section(const Json& record) {
  const Json& device = record["device"];
  std::string text = bullet("Device: " + cell_text(device["description"]));
  if (device["backend"] == "gpu") {
    text += bullet(fmt::format(
        "Device memory: {} free of {}, and {} of L2", format_bytes(device["free_memory_bytes"]),
        format_bytes(device["memory_bytes"]), format_bytes(device["l2_bytes"])));
    text += bullet(fmt::format("Software: nvcc and runtime {} for {}, {}, driver {} (CUDA {})",
                               cell_text(device["runtime"]), cell_text(device["built_for"]),
                               cell_text(device["host_compiler"]),
                               distinct(record,
                                        [](const Json& report) {
                                          return cell_text(report["conditions"]["driver_version"]);
                                        }),
                               cell_text(device["driver"])));
  }
  if (record["runs"].empty()) return text;
  text += bullet("Input: " + distinct(record, describe_input));
  std::vector<std::string> settings{
      "OPERATIONS " +
      distinct(
          record, [](const Json& report) { return report["operations"].dump(); }, ", ")};
  for (const char* name : {"MU1", "MU2", "MU3", "MU4", "MU5", "UNROLL"}) {
    const auto value = [name](const Json& report) {
      return report["settings"][name].is_null() ? "its own" : cell_text(report["settings"][name]);
    };
    settings.push_back(name + (" " + distinct(record, value, ", ")));
  }
  text += bullet("Settings: " + join(settings, "; "));
  for (const auto& source : record["sources"].items())
    text += bullet("Source: " + source.key() + ", kept as " + cell_text(source.value()));
  const std::vector<std::string> changed = varying(record, record["runs"]);
  return text +
         bullet("Changed between runs: " + (changed.empty() ? "nothing" : join(changed, ", ")));
}

std::string measurement_section(const Json& record) {
  const Json& runs = record["runs"];
  std::string text = bullet(
      fmt::format("{} from {}, {}. commands.txt has each command and its output.",
                  counted(static_cast<Index>(runs.size() + record["probes"].size()), "command"),
                  cell_text(record["started"]), cell_text(record["status"])));
  if (std::none_of(runs.begin(), runs.end(), is_timed)) return text;
  const std::string boundary = record["plan"]["boundary"];
  text += bullet(
      boundary == "kernels"
          ? "Boundary: kernels, from the first launch until the device is idle, with the values on "
            "the device."
          : "Boundary: complete, from the values in pinned host memory to the results there.");
  text += bullet(fmt::format(
      "Each run is a process. Warm-ups: {}. Timed repetitions: {}. Before each, the input is "
      "restored and L2 is flushed; after each, the results are checked.",
      distinct(
          record, [&](const Json& report) { return report[boundary]["warm_ups"].dump(); }, " or "),
      distinct(
          record,
          [&](const Json& report) { return std::to_string(report[boundary]["samples_ms"].size()); },
          " or ")));
  const auto throttling = [](const Json& report) {
    const Json& causes = report["conditions"]["throttling"];
    return causes.is_string() ? cell_text(causes) : causes.empty() ? "none" : join(causes, " and ");
  };
  return text + bullet(fmt::format("Other processes on the GPU: {}. Throttling: {}.",
                                   distinct(
                                       record,
                                       [](const Json& report) {
                                         return cell_text(report["conditions"]["other_processes"]);
                                       },
                                       " or "),
                                   distinct(record, throttling, " or ")));
}

std::string observation_section(const Json& record) {
  std::string text = markdown_table(record["table"]) + "\n";
  if (record.contains("replay_of"))
    text += "The old record beside this one:\n\n" + markdown_table(replay_table(record)) + "\n";
  for (const Json& finding : record["findings"]) text += bullet(finding);
  for (const Json& warning : record["warnings"])
    text += bullet("Warning: " + warning.get<std::string>());
  return text + "\n![The chart](chart.png)\n";
}

}  // namespace

std::string note_text(const Json& record) {
  const auto given = [&](const char* field, const char* prompt) {
    const std::string text = record["plan"][field];
    return text.empty() ? std::string(prompt) : markdown_text(text);
  };
  return fmt::format(
      "# mylab {}\n\n## Question\n\n{}\n\n## Hypothesis\n\n{}\n\n## Controlled setup\n\n{}\n## "
      "Measurement\n\n{}\n"
      "## Observation\n\n{}\n## Interpretation\n\n*Yours to write: why did this happen, and what "
      "would show that you are wrong?*\n",
      cell_text(record["experiment"]), given("question", "*None was given with --question.*"),
      given("hypothesis", "*None was given with --hypothesis before measuring.*"),
      setup_section(record), measurement_section(record), observation_section(record));
}

}  // namespace toy::lab
