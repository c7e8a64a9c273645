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

// What nvcc and the assembler have said of the device code.
struct DeviceTexts {
  std::string ptx;
  std::string usage;            // as ptxas -v prints it
  std::string unoptimised_ptx;  // empty if no rehearsal is needed
};

// C++ that gives the texts and the files to the runtime, and that sends some calls to the runtime.
std::string additions(const std::vector<UserFile>& files, const DeviceTexts& texts);

// A header for nvcc to include first. By the time that cudaMemset has its value, that is an int.
extern const char* const memset_overloads;

// Both throw if they fail.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

}  // namespace emulator::driver
