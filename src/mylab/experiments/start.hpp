// What the command line calls. Each returns the exit status.
#pragma once

#include "mylab/experiments/plan.hpp"

namespace toy::mylab {

// Where and how to run. Unlike the plan, this is not replayed.
struct RunOptions {
  std::string out;  // empty: a new folder under runs/
  std::string launcher;
  int jobs = 1;
};

// Each keeps the finished rows if it is interrupted or fails part of the way.
int run_experiment(Plan plan, const RunOptions& options);
int replay(const fs::path& folder, const RunOptions& options);
// Checks the tools first, and measures only in a build for a GPU.
int show_device(const Plan& plan, const RunOptions& options);

}  // namespace toy::mylab
