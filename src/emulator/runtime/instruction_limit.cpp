// The grader ends a run that takes too long here. It counts instructions and not seconds, so that
// every machine ends the same runs.
#include "device.hpp"

namespace emulator {
namespace {

class InstructionLimit final : public Tool {
 public:
  InstructionLimit(FaultLog& faults, s64 most) : faults_(faults), left_(most) {}

  bool must_watch() const override { return true; }
  void block_enters(Worker& worker, bool /*is_new*/) override {
    for (Warp& warp : worker.block->warps) warp.add_follower(*this);
  }
  void executes(Worker& /*worker*/, const Op& /*op*/, Lanes /*lanes*/) override {
    if (--left_ >= 0) return;
    leave_outcome("too-long");
    faults_.end_program();
  }

 private:
  FaultLog& faults_;
  s64 left_;
};

}  // namespace

Tool* new_instruction_limit(FaultLog& faults, s64 most) {
  return new InstructionLimit(faults, most);
}

}  // namespace emulator
