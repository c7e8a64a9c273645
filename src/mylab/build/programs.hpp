// Building and running a CUDA program that has its own main(), for mylab run and mylab profile.
#pragma once

#include <optional>

#include "mylab/build/builder.hpp"

namespace toy::mylab {

struct ProgramOptions {
  std::string file;
  std::vector<std::string> other_files;
  std::vector<std::string> header_folders, macros, libraries;
  bool unchecked = false;
  std::string arch;
  std::string followed;  // a block and a thread
  std::vector<std::string> arguments;

  // The words after the first file are all arguments at first. This takes the source files from
  // them, and adds what came after "--".
  void take_other_files(const std::vector<std::string>& words_after_dashes);
};

// By its extension: CUDA, C++ or C.
bool is_source_file(const std::string& name);

// None if no file has a main(). Throws InputError if one does not compile.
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
