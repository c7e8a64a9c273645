// Times a submission on the GPU, in turn with the ceiling, the starter and the level's solution.
#pragma once

#include "mylab/grading/machine_check.hpp"
#include "mylab/rubric/speed.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {

// The starter under the switches that suit this GPU best, and the solution.
struct Calibration {
  Variant starter;
  Variant solution;
  SpeedRange range;
  Table readings;  // of every setting that was tried
};

// Throws if one of them does not build or pass.
Calibration calibrate(const GradingSetup& setup, const Source& solution);
// For mylab grade --calibrate.
std::string calibration_text(const GradingSetup& setup, const Calibration& calibration);

class Timer {
 public:
  Timer(const GradingSetup& setup, MachineCheck& machine) : setup_(setup), machine_(machine) {}

  // Adds the mark for speed and its evidence. `variant` is null if some case was wrong. It is safe
  // to call from several threads.
  void add_mark(const Variant* variant, const fs::path& scratch, Assessment& assessment);

 private:
  const std::optional<Calibration>& calibration();

  const GradingSetup& setup_;
  MachineCheck& machine_;
  std::mutex lock_;
  std::optional<Calibration> calibration_;
};

}  // namespace toy::mylab
