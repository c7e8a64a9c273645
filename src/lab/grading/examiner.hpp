// Builds and runs one submission, and marks it. Nothing that it prints is believed: results come
// from its output files, which are compared here with a reference computed here.
#pragma once

#include <nlohmann/json.hpp>

#include "lab/grading/marks.hpp"
#include "lab/launcher.hpp"
#include "lab/workshop.hpp"
#include "matrix/matrix.hpp"
#include "reference/reference.hpp"

namespace toy::lab {

// What all submissions have in common.
struct Exam {
  Exam(Rubric rubric, const std::string& seed, Workshop workshop, Launcher launcher,
       int device_number);

  Rubric rubric;
  Workshop workshop;
  Launcher launcher;
  std::string device_number;
  Json device;
  std::vector<Matrix> matrices;  // of the rubric's cases
  std::vector<Reference> references;
  int build_threads = 1;
};

// Works in `scratch`, and leaves the matrices of failed cases in `keep`.
Json examine(const Exam& exam, const Source& source, const fs::path& scratch, const fs::path& keep);

// The grade of a submission that could not be run: zero, or none if it needs a GPU.
Json unexamined(const Rubric& rubric, const std::string& status, const std::string& why);

// For calibration. Throws if the source does not build or pass.
SpeedReading time_source(const Exam& exam, const Source& source, const Switches& switches,
                         const fs::path& scratch);

}  // namespace toy::lab
