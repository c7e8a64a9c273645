// The timed case on the CPU back end, which gives its estimate and its profile.
#pragma once

#include "mylab/grading/trial.hpp"

namespace toy::mylab {

// `variant` is built for a profile.
Trial estimating_trial(const GradingSetup& setup, const Variant& variant, const fs::path& folder);
// For a file that is too slow to run whole here. It runs only some blocks of each launch, so its
// results cannot be checked.
Trial sampling_trial(const GradingSetup& setup, const Variant& variant, const fs::path& folder);

struct EstimatedRun {
  // `sampled` may be null.
  EstimatedRun(Step step, const Trial& whole, const Trial* sampled);

  // Both need a profile. The model gives the host's own code no time. But the host has a use for
  // what it fetches in launch(), so that gets an allowance.
  double host_us() const;
  double microseconds() const { return profile->path_us.sum() + host_us(); }
  // For grade.json.
  Json evidence() const;

  std::optional<Profile> profile;  // none if the run did not come to its end
  std::optional<Report> report;    // the same
  std::string trouble;             // why there is no profile, or what is wrong with the results
  Step step;
  bool is_sampled = false;
  bool is_wrong = false;
};

// Throws if the starter or the solution does not build or pass.
RivalTimes estimate_rivals(const GradingSetup& setup, const Source& solution);
// For mylab grade --calibrate.
std::string estimates_text(const GradingSetup& setup, const RivalTimes& rivals);

}  // namespace toy::mylab
