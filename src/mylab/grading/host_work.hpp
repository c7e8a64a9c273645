// Who computed the results? Counts cannot tell, since a kernel may only pass on what the host gave
// it. So in one run the kernels round towards zero, while the host still rounds to the nearest.
#pragma once

#include "mylab/grading/trial.hpp"

namespace toy::mylab {

class HostWorkTest {
 public:
  explicit HostWorkTest(const Rubric& rubric);

  // `variant` is built for a profile.
  Trial trial(const GradingSetup& setup, const Variant& variant, const fs::path& folder) const;
  // The share of the results that have the host's rounding, among those where it shows. Nothing if
  // the run left none.
  std::optional<double> share_from_host(const Trial& trial) const;

 private:
  // The timed case runs whole, so that a file cannot keep the host for large inputs. It is too
  // large for an output file, so the harness counts the results that it takes for wrong.
  bool is_whole_;
  Case case_;
  Matrix matrix_;                                  // a small one of its kind
  std::vector<std::pair<Index, double>> telling_;  // places, and the host's results there
};

}  // namespace toy::mylab
