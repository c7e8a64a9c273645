#include "older_cuda.hpp"

namespace emulator::driver {

std::optional<Bridge> bridge_for(const std::string& errors, const std::string& header) {
  if (holds(replaced(errors, "C++ 17", "C++17"), "requires at least C++17"))
    return Bridge{{"-std=c++17"}, "is built as C++17, because the headers of this CUDA need that"};
  if (holds(errors, "\"thrust\" has no member \"host_vector\""))
    return Bridge{{"-include", "thrust/host_vector.h"},
                  "is built with <thrust/host_vector.h>, which an older Thrust included by itself"};
  for (const std::string name :
       {"cudaThreadSynchronize", "cudaThreadExit", "cudaThreadSetLimit", "cudaThreadSetCacheConfig",
        "memoryClockRate", "clockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode",
        "cudaMemPrefetchAsync", "cudaMemAdvise", "cudaGraphAddDependencies", "unary_function",
        "binary_function"}) {
    if (!holds(errors, name)) continue;
    return Bridge{
        {"-include", header},
        "uses " + name +
            " as CUDA 12 had it. The CPU back end accepts that, and CUDA 13 for a GPU does "
            "not"};
  }
  return {};
}

}  // namespace emulator::driver
