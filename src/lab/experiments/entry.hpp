// What the command line calls. Each returns the exit status.
#pragma once

#include "lab/experiments/plan.hpp"

namespace toy::lab {

// Where and how to run. Unlike the plan, this is not replayed.
struct Venue {
  std::string out;  // empty: a new folder under runs/
  std::string launcher;
  int jobs = 1;
  std::string replayed;  // the folder of the record that is being replayed
};

// Keeps the finished rows if it is interrupted or fails part of the way.
int conduct(const Plan& plan, const Venue& venue);
int replay(const std::string& folder, Venue venue);
// Checks the tools first, and measures only if they fit.
int show_device(const Plan& plan, const Venue& venue);

}  // namespace toy::lab
