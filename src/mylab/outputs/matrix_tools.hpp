// mylab info, generate and diff. Each returns its exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace toy::mylab {

struct DiffOptions {
  std::string a;
  std::string b;
  std::uint64_t ulps = 0;
  double tolerance = 0;
};

int show_info(const std::string& input);
int generate_file(const std::string& recipe, const std::string& path);
int diff_files(const DiffOptions& options);

}  // namespace toy::mylab
