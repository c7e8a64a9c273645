// Runs the blocks of a launch on all cores. That is only an attempt. If any core finds a fault, or
// two cores touch the same byte and one writes it, all stores are undone. The caller then runs the
// launch on one core. So the results and the faults never depend on the cores.
#pragma once

#include <chrono>

#include "repeats.hpp"

namespace emulator {

class AllCores {
 public:
  // `progress` is told where a core is, when somebody knocks at the `own` Worker.
  AllCores(Worker& own, Tool& progress);

  // Returns what the launch has touched. None if no attempt was made, or if it has failed.
  std::optional<Touched> attempt(const Launch& launch, const std::vector<Tool*>& tools);
  // For each launch, however it ran.
  void note_duration(const Launch& launch, std::chrono::duration<double> duration);

 private:
  struct History {
    double seconds_for_a_thread = 1e-6;
    double seconds_run = 0, seconds_wasted = 0;  // in all launches, and in their failed attempts
  };

  // Whether the launch is large enough, and failed attempts have wasted little of its kernel's
  // time.
  bool may_help(const Launch& launch) const;

  Worker& own_;
  Tool& progress_;
  int cores_;
  std::map<const Kernel*, History> histories_;
};

}  // namespace emulator
