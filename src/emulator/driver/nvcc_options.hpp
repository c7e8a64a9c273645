// nvcc's command line. The real nvcc's help says which options it has, and which take a value.
#pragma once

#include "system.hpp"

namespace emulator::driver {

struct NvccOption {
  // The long name, as in "include-path". It is empty for an input, and "unknown" for an option that
  // the help does not list.
  std::string name;
  std::string value;
  Words words;  // as they were given
};

// Files of options are read too.
std::vector<NvccOption> parse_nvcc_options(const Words& arguments, const std::string& help);

}  // namespace emulator::driver
