// Times a submission on the GPU, in turn with the ceiling, the starter and the level's solution.
#pragma once

#include "mylab/grading/machine_check.hpp"
#include "mylab/rubric/speed.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {

// The starter and the solution. On the linear scale, the game's starter gets the switches that suit
// this GPU best.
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

struct Clocked {
  std::optional<SpeedReading> own;  // none if the run failed
  std::string trouble;              // why it failed
  std::optional<SpeedRange> range;  // none without a solution
  std::string doubt;                // why a person should look at the time
};

// Its functions are safe to call from several threads. They add their evidence to `assessment`.
class Timer {
 public:
  Timer(const GradingSetup& setup, MachineCheck& machine) : setup_(setup), machine_(machine) {}

  // Nothing if this GPU does not separate the solution from the starter.
  std::optional<Clocked> clock(const Variant& variant, const fs::path& scratch,
                               Assessment& assessment);
  // `variant` is null if some case was wrong.
  void add_linear_mark(const Variant* variant, const fs::path& scratch, Assessment& assessment);

 private:
  const std::optional<Calibration>& calibration();

  const GradingSetup& setup_;
  MachineCheck& machine_;
  std::mutex lock_;
  std::optional<Calibration> calibration_;
};

}  // namespace toy::mylab
