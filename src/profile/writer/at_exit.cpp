// A program that was built for a profile leaves it in the file that MYTOY_PROFILE names.
#include <cstdlib>

#include "common/output_file.hpp"
#include "emulator/runtime/control.hpp"
#include "emulator/tools/timing/timer.hpp"
#include "profile/profile.hpp"
#include "report/trace.hpp"

namespace {

// The harness itself starts the estimate of its step.
[[maybe_unused]] const bool is_estimated = [] {
  if (std::getenv("MYTOY_PROFILE") == nullptr) return false;
  emulator::start_profile();
  if (std::getenv("MYTOY_PROFILE_STEP") == nullptr) emulator::start_estimate();
  return true;
}();

// Both tools list the kernels in the order of their first runs.
toy::Profile profile_with_estimates() {
  toy::Profile profile = emulator::make_profile();
  const std::optional<emulator::RunEstimate>& estimate = emulator::finish_estimate();
  if (!estimate || estimate->kernels.size() != profile.kernels.size()) return profile;
  for (std::size_t i = 0; i < profile.kernels.size(); ++i)
    profile.kernels[i].estimate = estimate->kernels[i];
  const toy::Overlap overlap = toy::overlap_of(toy::activities_of(*estimate));
  profile.path_us = estimate->path_us;
  profile.summed_us = overlap.summed_us;
  profile.busy_us = overlap.busy_us;
  for (const emulator::TimedWork& work : estimate->work) {
    profile.pageable_us += work.is_pageable && work.stream != nullptr ? work.duration_us : 0;
    profile.routines_us += work.routine_us;
  }
  return profile;
}

__attribute__((destructor)) void write_profile() {
  const char* path = std::getenv("MYTOY_PROFILE");
  if (path == nullptr) return;
  emulator::finish_and_find_faults();
  toy::exit_status_of("mylab", [&] {
    toy::write_text(path, toy::to_json(profile_with_estimates()).one_line());
    return toy::exit_fine;
  });
}

}  // namespace
