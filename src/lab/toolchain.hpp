// The first half of mylab device: do the driver, the toolkit, the compiler and the build fit?
#pragma once

#include <string>
#include <vector>

#include "lab/launcher.hpp"
#include "lab/workshop.hpp"

namespace toy::lab {

// Versions are 100 * major + minor, and 0 where the tool is missing.
struct Toolchain {
  std::string gpu;             // its name; empty if nvidia-smi shows none
  std::string architecture;    // sm_90
  std::string driver_trouble;  // what nvidia-smi said, if it is installed and failed
  int driver_cuda = 0;
  int toolkit_cuda = 0;
  std::vector<std::string> toolkit_architectures;
  std::string host_compiler;
  std::string host_compiler_trouble;   // what nvcc said, if it cannot use it
  std::vector<std::string> built_for;  // empty on the CPU back end
};

struct Diagnosis {
  std::string part;
  std::string state;
  std::string fix;  // empty if it is fine
};

Toolchain inspect_toolchain(const Switches& configuration, const Launcher& launcher, int device);
std::vector<Diagnosis> diagnose(const Toolchain& tools);

}  // namespace toy::lab
