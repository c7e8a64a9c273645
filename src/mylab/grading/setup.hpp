// What the gradings of all submissions have in common.
#pragma once

#include "matrix/matrix.hpp"
#include "mylab/build/builder.hpp"
#include "mylab/build/launcher.hpp"
#include "mylab/outputs/right_output.hpp"
#include "mylab/rubric/rubric.hpp"
#include "report/device_facts.hpp"

namespace toy::mylab {

struct GradingSetup {
  // `work` takes copies of the harness, and the launcher's files. Throws if there is a
  // containment, and it does not work here or behind the launcher.
  GradingSetup(Rubric rubric, const std::string& seed, const VariantBuilder& builder,
               const std::string& launcher, int device_number, fs::path work,
               std::optional<Containment> containment);

  bool on_gpu() const { return builder.has_gpu_backend(); }
  bool counts_on_gpu() const { return on_gpu() && !rubric.needs_profile(); }
  // The CPU back end finds the faults and makes the profiles, also beside a GPU.
  const VariantBuilder& cpu_builder() const { return beside_gpu ? *beside_gpu : builder; }

  Rubric rubric;
  fs::path work;
  std::optional<Containment> containment;
  VariantBuilder builder;
  std::optional<VariantBuilder> beside_gpu;
  Launcher launcher;
  std::string device_number;
  DeviceFacts device;
  std::string nvcc;  // its release, such as 13.0
  Source starter;
  std::optional<Source> solution;  // if speed is set against one, and it is here
  // Of the rubric's cases that are not large, by their places there.
  std::map<std::size_t, Matrix> matrices;
  std::map<std::size_t, RightOutput> right_outputs;
  int build_threads = 1;
};

// The one that students are given, however the copy that they work in has been edited.
Source starter_source(const Rubric& rubric);

}  // namespace toy::mylab
