// mylab profile: runs a program or a student's file on the CPU back end, and shows what its warps
// did.
#pragma once

#include "mylab/build/programs.hpp"
#include "profile/occupancy.hpp"

namespace toy::mylab {

struct ProfileOptions {
  ProgramOptions program;  // or an input, and settings
  std::string kernel;
  int sampled_blocks = 0;  // of each launch. 0 stands for all
  bool measures = false;
  std::string boundary;
  std::string json;
  std::string out;

  std::vector<std::string> words() const {
    std::vector<std::string> all{program.file};
    all.insert(all.end(), program.other_files.begin(), program.other_files.end());
    all.insert(all.end(), program.arguments.begin(), program.arguments.end());
    return all;
  }
};

int run_profile(const ProfileOptions& options);  // returns the exit status

}  // namespace toy::mylab
