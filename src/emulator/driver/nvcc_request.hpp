// What a command for nvcc asks, sorted by the tools that must hear of it.
#pragma once

#include <map>

#include "nvcc_options.hpp"

namespace emulator::driver {

// By the option's long name.
inline bool names_a_card(const std::string& option) {
  return is_among(option, {"gpu-architecture", "gpu-code", "generate-code"});
}

struct NvccRequest {
  explicit NvccRequest(const std::vector<NvccOption>& options);

  bool has(const std::string& name) const { return given.count(name) > 0; }
  std::string value_of(const std::string& name) const { return has(name) ? given.at(name) : ""; }

  std::map<std::string, std::string> given;  // each option's last value, by its long name
  Words inputs;
  Words for_nvcc;          // when it reads a .cu file
  Words for_preprocessor;  // of the host's compiler, when it reads another file
  Words for_host;          // the host's compiler, in each of its jobs
  Words for_linker;        // with the inputs, in their order
  Words architectures;     // as in "61" and "native"
  bool shows_usage = false;
};

}  // namespace emulator::driver
