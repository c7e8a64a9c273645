// Finds each student's file in a folder, as course sites export them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace toy::mylab {

struct Submission {
  std::string name;
  std::filesystem::path source;  // empty if there is a problem
  std::filesystem::path note;    // may be empty
  std::string problem;
};

// `place` is one .cu file, or a folder with a .cu file or a subfolder for each student. Anything
// else in it becomes a submission with a problem, so that nobody is silently left out.
std::vector<Submission> find_submissions(const std::filesystem::path& place,
                                         const std::filesystem::path& out);

}  // namespace toy::mylab
