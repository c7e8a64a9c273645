// From a source file to an object for the CPU back end.
#pragma once

#include "system.hpp"

namespace emulator::driver {

// The file includes a header of one of the Toolkit's libraries, and that library is not installed.
struct MissingLibrary : std::runtime_error {
  explicit MissingLibrary(const std::string& name)
      : std::runtime_error("error: " + name + " needs a GPU, and a CUDA Toolkit that has it"),
        name(name) {}
  std::string name;
};

struct Compilation {
  std::string input, output;
  std::string name;  // that messages and faults give the input
  // nvcc, or the host's compiler for a file without device code. Each has its options.
  Words front_end;
  Words host_compiler;  // with the options that put the checks into host code
  // For a make rule with the user's headers. Only compile_cuda() writes it.
  std::string rule_file = {}, rule_start = {};
  // nvcc hands its arguments to a shell. With this, it gets a copy of the input under a fixed name.
  bool hides_name = false;
  bool shows_usage = false;         // what ptxas -v prints
  std::string cuda_12_header = {};  // Without it, the code must be right for this CUDA.
};

// By its extension: C or C++.
bool is_host_source(const std::string& path);
std::string as_make_reads(const std::string& path);

// Both print the compilers' messages, and throw a MissingLibrary or a ToolFailed.
void compile_cuda(const Compilation& job);
// For C or C++. With `only_with_cuda`, it does nothing and returns false unless the file includes
// one of CUDA's headers.
bool compile_host_code(const Compilation& job, bool is_c, bool only_with_cuda);

}  // namespace emulator::driver
