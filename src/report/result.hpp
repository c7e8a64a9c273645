// Everything that one run of mytoy found. The text report and the JSON are both made from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/settings.hpp"
#include "common/statistics.hpp"
#include "reference/verdict.hpp"
#include "report/counts.hpp"
#include "report/device_facts.hpp"
#include "report/estimate.hpp"
#include "report/step.hpp"

namespace toy {

struct MatrixFacts {
  std::string name;
  std::string symmetry;
  Index rows = 0;
  Index columns = 0;
  Index nonzeros = 0;
  Index empty_columns = 0;
  Index shortest_column = 0;  // of those that are not empty
  Index median_column = 0;
  Index longest_column = 0;
};

// One of the two timing boundaries. There are no samples on the CPU back end or after a failure.
struct Boundary {
  Counts counts;
  int warm_ups = 0;
  std::vector<double> samples_ms;
  std::vector<double> issue_samples_ms;  // until the step returned
  std::optional<StepEstimate> estimate;  // on the CPU back end
};

struct OneTimeCosts {
  double read_ms = 0;
  double context_ms = 0;
  double buffers_ms = 0;
  double prepare_ms = 0;
  double first_launch_ms = 0;
  double write_ms = 0;
  double check_ms = 0;
};

// Measured after the run, to say what limits it.
struct Yardsticks {
  double operations_per_s = 0;
  double launch_ms = 0;
  double latency_ms = 0;
};

// What one call of a step must do.
struct Work {
  double operations = 0;   // an fma is one
  double bytes_moved = 0;  // read from and written to device memory
  // Only where the input is not taken as a sparse matrix.
  Index results = 0;
  std::string sizes{};
};

// The verdict is of a run with fewer operations, and the estimates are from a sample of blocks.
struct BlockSample {
  int checked_operations = 0;
  Index right_values = 0;  // that the sample has computed
};

struct RunResult {
  std::string program;
  std::vector<std::string> command;
  std::string started;  // UTC
  Settings settings;
  Arithmetic arithmetic;
  Work work;
  DeviceFacts device;
  MatrixFacts matrix;
  Boundary kernels;
  Boundary complete;
  OneTimeCosts once;
  Yardsticks yardsticks;
  Card estimated_card;
  std::optional<BlockSample> sample;
  Conditions conditions;
  std::optional<Verdict> verdict;  // none with --check off
  std::string subject;             // where the verdict's values were: "in out.txt"
  bool looked_for_faults = false;  // races, bad addresses and the like, on the CPU back end
  std::string circumstance;        // of a failure: which step, and which repetition
  std::string wrong_pixels;        // the file that marks them

  bool is_game() const { return arithmetic.exercise.empty(); }
  bool failed() const { return verdict && !verdict->passed(); }
  bool is_timed() const { return !kernels.samples_ms.empty(); }
  // Only a result that is known to be right gets an estimate.
  bool is_estimated() const { return kernels.estimate && verdict && verdict->passed(); }
  double flops() const { return work.operations * flops_per_operation(arithmetic.op); }
  double data_bytes() const { return 1.0 * matrix.nonzeros * bytes_per_value(arithmetic.type); }
};

struct MeasuredLimit {
  std::string kind;  // launches, latency, memory, arithmetic, small kernels or neither
  std::string text;
};

// These need is_timed().
MeasuredLimit find_limit(const RunResult& result);
// Reasons to doubt the times: a shared or throttled GPU, or a rate that no GPU reaches.
std::vector<std::string> doubts_about(const RunResult& result);

std::string text_report(const RunResult& result);

// One entry of a report. Later lines of `text` are indented like its first.
std::string labelled(std::string_view label, const std::string& text);

}  // namespace toy
