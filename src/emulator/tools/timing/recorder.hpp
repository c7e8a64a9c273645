// Follows the warps that one Worker runs, and writes their trace.
#pragma once

#include <mutex>

#include "costs.hpp"
#include "emulator/execute/worker.hpp"
#include "memory_requests.hpp"

namespace emulator {

// The Steps of each function. Any core may ask for them.
class StepTables {
 public:
  explicit StepTables(const Card& card) : card_(card) {}
  const std::vector<Step>& of(const Code& code);

 private:
  const Card& card_;
  std::mutex turn_;
  std::map<const Code*, std::vector<Step>> tables_;
};

class Recorder final : public Tool {
 public:
  // `hand_in` gets the trace when that is full, and when the Worker ends. It must leave an empty
  // one.
  Recorder(StepTables& tables, std::function<void(Trace&)> hand_in)
      : tables_(tables), hand_in_(std::move(hand_in)) {}

  void block_enters(Worker& worker, bool is_new) override;
  void executes(Worker& worker, const Op& op, Lanes lanes) override;
  void accesses(Worker& worker, const WarpAccess& access) override;
  void atomics_done(Worker& worker, const WarpAccess& access, Lanes stored) override;
  void barrier_opens(Worker& worker) override;
  void block_ends(Worker& /*worker*/) override { add({0, TraceEvent::block_ends}); }
  void block_is_skipped(Worker& /*worker*/) override { add({0, TraceEvent::block_is_skipped}); }
  void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) override { hand_in_(trace_); }

  bool has_seen_managed_memory = false;

 private:
  using LastAccess = std::pair<const Op*, Address>;

  void add(TraceEvent event);
  void enter(const Code& code);
  bool is_unusual(const Step& step, const Worker& worker, const Op& op, Lanes lanes);
  const Step* step_of(const Op& op) const;
  u32 number_of(const Op& op) const { return static_cast<u32>(&op - code_->ops.data()); }

  StepTables& tables_;
  std::function<void(Trace&)> hand_in_;
  Trace trace_;
  RequestCounter counter_;
  std::map<const Code*, const Step*> known_steps_;
  std::vector<std::array<LastAccess, 32>> last_accesses_;  // by a block's slot, and by warp

  // What is running, as the trace has told.
  const Warp* warp_ = nullptr;
  const Code* code_ = nullptr;
  const Step* steps_ = nullptr;
};

}  // namespace emulator
