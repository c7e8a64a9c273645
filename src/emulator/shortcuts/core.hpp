// One core's part in an attempt to run a launch on all cores.
#pragma once

#include "emulator/execute/spares.hpp"
#include "emulator/report/fault_log.hpp"
#include "footprints.hpp"
#include "relay.hpp"

namespace emulator {

// What the cores of one attempt share.
struct Team {
  Team(const Launch& launch, RegionUses& uses, Tool& progress, int cores)
      : launch(launch), uses(uses), progress(progress), cores(cores) {}

  void fail() {
    has_failed = true;
    relay.abandon();
  }

  const Launch& launch;
  RegionUses& uses;
  Tool& progress;
  int cores;
  std::atomic<s64> next_block{0};
  std::atomic<bool> has_failed{false}, wants_report{false};
  Spares<std::vector<PostponedAtomic>> spare_lists;
  Relay relay;

  std::mutex turn;
  std::condition_variable one_has_ended;
  int running = 0;
};

// A core has its own Worker and its own checks. It does nothing that could not be undone.
class Core final : public Tool, public KernelServices {
 public:
  Core(Team& team, Regions& regions, const std::vector<Tool*>& tools);

  // Takes shares of the grid until none is left, or until the attempt has failed.
  void run() noexcept;
  // Lets each tool learn from its twin.
  void hand_over() const;

  void block_enters(Worker& worker, bool is_new) override;
  void atomics_done(Worker& worker, const WarpAccess& access, Lanes stored) override;
  void block_ends(Worker& /*worker*/) override { look_for_trouble(); }
  void pauses(Worker& worker, const Op& op) override;

  void print(const Launch& /*launch*/, const std::string& /*text*/) override {
    throw Interference();
  }
  void assertion_failed(const Worker& /*worker*/, ThreadAt /*who*/,
                        const std::string& /*condition*/) override {
    throw Interference();
  }
  Address allocate(std::size_t /*bytes*/, const CodePlace* /*place*/) override {
    throw Interference();
  }
  bool release(Address /*address*/, const CodePlace* /*place*/) override { throw Interference(); }

  CoreFootprint footprint;
  Worker worker;

 private:
  void run_shares();
  void hand_in_reductions();
  void look_for_trouble() const;

  Team& team_;
  Launch share_;
  bool keeps_order_;  // something depends on the order in which the blocks run
  std::vector<PostponedAtomic> reductions_;
  FaultLog faults_ = FaultLog::only_for_doubts();
  std::vector<Tool*> tools_{&footprint, this};
  std::vector<std::pair<Tool*, std::unique_ptr<Tool>>> twins_;
};

}  // namespace emulator
