#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace toy::harness {

constexpr const char* sample_arguments = "sparsematrices/samplematrix.rua out.txt";

struct Program {
  const char* name;
  const char* purpose;
  bool takes_operations;                   // as its second argument
  const char* example = sample_arguments;  // an INPUT and an OUTPUT
  bool takes_picture = false;
};

struct Options {
  int device = 0;
  int operations = 0;
  std::string input;
  std::string output;
  std::string json;
  std::string trace;
  std::string check;  // all, sample, off, or empty for all that a few seconds allow
  int repeat = 0;     // 0: as many as there is time for
  std::uint64_t ulps = 0;
};

// Nothing, when the user asked for help. Throws InputError.
std::optional<Options> parse_options(const Program& program, int argc, char** argv);

}  // namespace toy::harness
