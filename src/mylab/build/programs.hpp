// Building and running a CUDA program that has its own main(), for mylab run and mylab profile.
#pragma once

#include <optional>

#include "mylab/build/builder.hpp"

namespace toy::mylab {

struct ProgramOptions {
  std::string file;
  std::vector<std::string> header_folders;
  bool unchecked = false;
  std::string arch;
  std::vector<std::string> arguments;
};

// None if the file has no main(). Throws InputError if it does not compile.
std::optional<Variant> build_if_program(const VariantBuilder& builder, const ScratchFolder& scratch,
                                        const ProgramOptions& options,
                                        const Switches& switches = {});

struct ProgramEnding {
  int status;  // 1 after a fault
  bool has_fault;
};
// With this process's input and output.
ProgramEnding run_built(const Variant& built, const ScratchFolder& scratch,
                        const ProgramOptions& options, std::vector<std::string> environment = {});

}  // namespace toy::mylab
