// The first half of mylab device: do the driver, the toolkit, the compiler and the build fit?
#pragma once

#include <string>
#include <vector>

#include "mylab/build/builder.hpp"
#include "mylab/build/launcher.hpp"

namespace toy::mylab {

struct Gpu {
  std::string name;
  std::string architecture;  // sm_90
};

// Versions are as CUDA gives them, 12040 for 12.4, and 0 where they are not known.
struct Toolchain {
  std::vector<Gpu> gpus;       // in CUDA's order
  int device = 0;              // the number of the one that was asked about
  std::string driver_trouble;  // if a driver is installed and does not work
  int driver_cuda = 0;
  int toolkit_cuda = 0;
  std::vector<std::string> toolkit_architectures;
  std::string host_compiler;
  std::string host_compiler_trouble;   // what nvcc said, if it cannot use it
  std::vector<std::string> built_for;  // empty on the CPU back end

  const Gpu* chosen() const {
    return device < static_cast<int>(gpus.size()) ? &gpus[device] : nullptr;
  }
};

struct Diagnosis {
  std::string part;
  std::string state;
  std::string fix;  // empty if it is fine
};

// Of the nvcc that the last make used, as in "13.0".
std::string nvcc_release(const fs::path& root);

Toolchain inspect_toolchain(const fs::path& root, const Launcher& launcher, int device);
std::vector<Diagnosis> diagnose(const Toolchain& tools);

}  // namespace toy::mylab
