// mylab check: one output file, or a class's. Returns the exit status.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace toy::mylab {

struct CheckOptions {
  std::string input;
  std::vector<std::string> outputs;
  std::string csv;
  std::string type;  // empty: from the output's title
  std::string exercise;
  std::string op;
  int operations = -1;
  std::string coverage;  // all, sample, or empty for all that a few seconds allow
  std::uint64_t ulps = 0;
};

int check_outputs(const CheckOptions& options);

}  // namespace toy::mylab
