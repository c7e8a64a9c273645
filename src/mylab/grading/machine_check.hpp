// A submission is blamed for a failure only if the starter then works, and the failure then comes
// again. No log is searched for a cause, because a submission can write anything into a log.
#pragma once

#include <mutex>

#include "mylab/grading/trial.hpp"

namespace toy::mylab {

// The machine may have caused a failure, though it now works. The submission needs another try.
struct UnsureOfMachine : InputError {
  using InputError::InputError;
};

using Variants = std::map<Switches, Variant>;

// Its functions throw UnsureOfMachine, or another Error if the machine is broken. They are safe to
// call from several threads.
class MachineCheck {
 public:
  explicit MachineCheck(const GradingSetup& setup) : setup_(setup) {}

  // Builds the failed variants again, within `folder`.
  void confirm_builds(const VariantBuilder& builder, const Source& source, Variants& variants,
                      const fs::path& folder) const;
  // Runs those trials again that ended without a verdict. Returns whether one of them then passed.
  bool confirm_runs(const std::vector<Trial*>& trials);

 private:
  Variant build_starter(const VariantBuilder& builder, const fs::path& folder) const;
  Report run_starter();
  bool is_slow_without_gpu(const Trial& slow, const std::vector<Trial*>& trials) const;

  const GradingSetup& setup_;
  std::mutex lock_;
  Variant starter_;
};

}  // namespace toy::mylab
