// Builds and runs one submission, and marks it. Nothing that it prints is believed: results come
// from its output files, which are compared here with a reference computed here.
#pragma once

#include "matrix/matrix.hpp"
#include "mylab/grading/marks.hpp"
#include "mylab/variants/builder.hpp"
#include "mylab/variants/launcher.hpp"
#include "reference/reference.hpp"

namespace toy::mylab {

// What all submissions have in common.
struct GradingSetup {
  GradingSetup(Rubric rubric, const std::string& seed, VariantBuilder builder, Launcher launcher,
               int device_number);

  Rubric rubric;
  VariantBuilder builder;
  std::optional<VariantBuilder> profile_builder;  // if a goal needs a profile
  Launcher launcher;
  std::string device_number;
  DeviceFacts device;
  std::vector<Matrix> matrices;  // of the rubric's cases
  std::vector<Reference> references;
  int build_threads = 1;
};

// Works in `scratch`, and leaves the matrices of failed cases in `keep`.
Assessment assess(const GradingSetup& setup, const Source& source, const fs::path& scratch,
                  const fs::path& keep);

// For a submission that could not be run: zero, or none if it needs a GPU.
Assessment not_run(const Rubric& rubric, const std::string& status, const std::string& why);

// For calibration. Throws if the source does not build or pass.
SpeedReading time_source(const GradingSetup& setup, const Source& source, const Switches& switches,
                         const fs::path& scratch);

}  // namespace toy::mylab
