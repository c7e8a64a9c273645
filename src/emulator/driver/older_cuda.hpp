// Much homework was written for CUDA 12 or earlier, and uses a few names that CUDA 13 has removed.
#pragma once

#include <optional>

#include "system.hpp"

namespace emulator::driver {

struct Bridge {
  Words options;     // for nvcc or for the host's compiler
  std::string note;  // for the user, after the file's name
};

// What may answer these errors of a compiler. A header that it needs is put into `work`.
std::optional<Bridge> bridge_for(const std::string& errors, const WorkFolder& work);

}  // namespace emulator::driver
