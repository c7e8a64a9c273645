// What mytoy's --json and the probe wrote, read once. Each function throws InputError with the
// file and the key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/strings.hpp"
#include "mylab/build/builder.hpp"
#include "report/json.hpp"

namespace toy::mylab {

struct Times {
  double median_ms = 0;
  std::optional<double> spread;  // none with too few repetitions
  double gflops = 0;
  double gbs = 0;
  int warm_ups = 0;
  Index repetitions = 0;
};

struct EstimatedTime {
  double ms = 0;
  std::string limit;
  double overlap = 1;
};

struct StepReport {
  Counts counts;
  std::optional<Times> times;             // none on the CPU back end, or after a failure
  std::optional<EstimatedTime> estimate;  // only on the CPU back end
};

struct CheckReport {
  bool passed = false;
  bool proves_little = false;
  std::string failure;  // what was wrong and when; empty if it passed or was off
};

struct Report {
  Json json;          // all of it, for records and grades to keep
  Switches settings;  // as compiled, without those that the code decides for itself
  Arithmetic arithmetic;
  DeviceFacts device;
  MatrixFacts matrix;
  double flops = 0;
  double bytes_moved = 0;
  StepReport kernels;
  StepReport complete;
  std::string limit;  // its kind; empty without times
  Conditions conditions;
  std::vector<std::string> doubts;
  CheckReport check;
  bool has_sampled_blocks = false;

  const StepReport& of(Step step) const { return step == Step::kernels ? kernels : complete; }
};

Report report_from(const Json& json);
CheckReport check_in(const Json& report);
DeviceFacts device_from(const Json& json);
Probe probe_from(const Json& json);
// Throws GpuError, with the probe's message, if it failed.
Probe probe_from(const Finished& finished);

// The member of `choices` that a text names.
template <typename Choice, std::size_t size>
Choice choice_from(const Json& json, const std::array<Choice, size>& choices) {
  if (const std::optional<Choice> choice = named(choices, json.text())) return *choice;
  json.refuse("must be " + join(names_of(choices), " or "));
}

// Nothing if the run left no such file, or one that is not JSON.
std::optional<Json> json_left_in(const fs::path& path);

}  // namespace toy::mylab
