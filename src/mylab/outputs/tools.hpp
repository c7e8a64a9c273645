// The commands that work on matrix files and outputs. Each returns its exit status.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

// mylab check: one output file, or a class's.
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

// A recipe for each student, so that one student's output file is wrong for every other.
struct RecipeOptions {
  std::string names;
  std::string file;
  std::string recipe = "skewed:columns=200,nonzeros=20k";
  std::string type = "double";
  std::string op = "add";
  int operations = 4;
};

// mylab recipes, and mylab check with its file as the input.
int deal_recipes(const RecipeOptions& options);
int check_personal_outputs(const CheckOptions& options);

}  // namespace toy::mylab
