// The programs that one submission is built into. Each pair of MU1 and MU2 needs its own.
#pragma once

#include "mylab/grading/machine_check.hpp"

namespace toy::mylab {

class Builds {
 public:
  Builds(const GradingSetup& setup, const MachineCheck& machine, const Source& source,
         fs::path scratch)
      : setup_(setup), machine_(machine), source_(source), scratch_(std::move(scratch)) {}

  // All that the rubric runs on that back end. Throws as MachineCheck does.
  const Variants& make(bool on_gpu);
  const Variant& of(const Case& one, bool on_gpu) const;
  // Why a person should read the code.
  const std::vector<std::string>& doubts() const { return doubts_; }

 private:
  Switches switches_of(const Case& one, bool on_gpu) const;

  const GradingSetup& setup_;
  const MachineCheck& machine_;
  const Source& source_;
  fs::path scratch_;
  Variants for_gpu_, for_cpu_;
  std::vector<std::string> doubts_;
};

}  // namespace toy::mylab
