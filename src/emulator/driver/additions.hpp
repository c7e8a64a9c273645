// What is added to the host code that nvcc has written.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace emulator::driver {

namespace fs = std::filesystem;

struct UserFile {
  std::string path;
  std::string name;  // as a fault shows it
};

// The files that preprocessed code came from, without those of the system, the Toolkit and `work`.
std::set<std::string> user_headers_in(const std::string& code, const std::string& work);

// C++ that gives the PTX and the files to the runtime, and that sends some calls to the runtime.
std::string additions(const std::vector<UserFile>& files, const std::string& ptx_path);

// Both throw if they fail.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

}  // namespace emulator::driver
