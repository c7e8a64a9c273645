// Follows the trace of a launch, and works out how long each limit alone would make the launch.
#pragma once

#include "memory_model.hpp"
#include "recorder.hpp"
#include "run_model.hpp"

namespace emulator {

class LaunchModel {
 public:
  LaunchModel(const Card& card, StepTables& tables) : card_(card), tables_(tables), memory_(card) {}

  void grid_starts(const Launch& launch);
  void follow(const Trace& trace);
  LaunchEstimate grid_ends() const;

  // Adds the launch that has just ended to its kernel's sums.
  void add_to(KernelEstimate& kernel, const LaunchEstimate& launch) const;

 private:
  // What all warps have spent at one Op.
  struct Spent {
    Count times = 0, lanes = 0;
    double waited_cycles = 0;
    Served served;
  };
  struct Function {
    const Code* code = nullptr;
    const Step* steps = nullptr;
    std::vector<Spent> spent;
    std::size_t first_register = 0;  // among a warp's
  };
  // Between two turns the assembler may order the instructions as it likes. So each starts as soon
  // as its operands are ready. The moments are in cycles since the launch began.
  struct WarpClock {
    double last_turn = 0;
    double last_start = 0;
    std::array<double, 3> last_stores{};  // to global, shared and local memory
    double issued_slots = 0;              // since the last turn
    double spills_due = 0;
    int rounds = 0;             // of an unrolled loop
    std::vector<double> ready;  // for each register
    // When all its copies by cp.async have arrived; then all that are committed; then all but the
    // last group of those, and so on.
    std::array<double, 8> copies_done{};
  };
  struct BlockClock {
    double start = 0;
    int multiprocessor = 0;
    Cost issued;
    double wavefronts = 0;
    double busy_at_barrier = 0;
    std::vector<WarpClock> warps;
  };
  // In cycles.
  struct Totals {
    double of_warps = 0, of_schedulers = 0, of_l1 = 0;
  };

  void enter(const Code& code);
  void block_enters(u32 slot, bool is_new);
  void executes(TraceEvent event);
  void follow_copies(const Step& step, const Op& op, double start, Spent& spent);
  void accesses(u32 number);
  void barrier_opens(u32 alive_warps);
  void block_ends();
  void block_is_skipped();
  void issue(const Cost& cost);
  void take_turn(double cycles);
  double cycles_of_unusual(const Step& step, const Op& op, TraceEvent event);
  void note(const Served& served, const Op& op);
  void access_locals(const Op& op);
  Served spill();
  double issue_cycles(const Cost& issued) const;
  double block_change_cycles() const;
  PerLimit demand_of(const Step& step, const Spent& spent) const;
  PerLimit whole_demand() const;
  void count_block_on_multiprocessor();
  double blocks_for_each_that_ran() const { return 1 + 1.0 * blocks_skipped_ / blocks_started_; }

  const Card& card_;
  StepTables& tables_;
  MemoryModel memory_;
  std::map<const Code*, Function> functions_;

  const Launch* launch_ = nullptr;
  int warps_in_block_ = 0;
  s64 places_on_gpu_ = 0;  // for blocks of this launch
  s64 resident_blocks_ = 0;
  s64 blocks_started_ = 0;
  s64 blocks_skipped_ = 0;
  double last_block_cycles_ = 0;
  Servers places_, schedulers_, l1s_;
  Totals totals_;
  std::vector<Function*> entered_;
  std::size_t register_count_ = 0;
  double spills_for_each_weight_ = 0;
  u64 spills_ = 0;
  Served local_;  // for spills and the threads' own arrays
  u64 loads_ = 0;
  std::deque<BlockClock> blocks_;  // by slot

  // What is running.
  const Trace* trace_ = nullptr;
  const MemoryRequest* next_request_ = nullptr;
  Function* function_ = nullptr;
  BlockClock* block_ = nullptr;
  WarpClock* warp_ = nullptr;
  double start_ = 0;  // of the Op
};

}  // namespace emulator
