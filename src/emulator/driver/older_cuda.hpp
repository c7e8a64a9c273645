// Much homework was written for CUDA 12 or earlier, and uses a few names that CUDA 13 has removed.
#pragma once

#include <optional>

#include "system.hpp"

namespace emulator::driver {

struct Bridge {
  Words options;     // for nvcc or for the host's compiler
  std::string note;  // for the user, after the file's name
};

// What may answer these errors of a compiler. `header` is the path of cuda_12.h.
std::optional<Bridge> bridge_for(const std::string& errors, const std::string& header);

}  // namespace emulator::driver
