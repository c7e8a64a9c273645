// mylab info, generate, check and diff. Each returns its exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace toy::mylab {

struct CheckOptions {
  std::string input;
  std::string output;
  std::string type;  // empty: from the output's title
  std::string op;
  int operations = -1;
  std::string coverage;  // all, sample, or empty for all that a few seconds allow
  std::uint64_t ulps = 0;
};

struct DiffOptions {
  std::string a;
  std::string b;
  std::uint64_t ulps = 0;
  double tolerance = 0;
};

int show_info(const std::string& input);
int generate_file(const std::string& recipe, const std::string& path);
int check_file(const CheckOptions& options);
int diff_files(const DiffOptions& options);

}  // namespace toy::mylab
