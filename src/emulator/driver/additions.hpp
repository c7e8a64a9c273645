// What is added to the host code, once that is preprocessed.
#pragma once

#include <set>

#include "system.hpp"

namespace emulator::driver {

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

// The preprocessed code, with code that gives the files and the texts to the runtime, and that
// sends some calls to the runtime. A program `runs_alone` if mylab will not start it.
std::string with_additions(const std::string& code, const std::vector<UserFile>& files,
                           const DeviceTexts& texts, bool runs_alone);
// The same for a file without device code.
std::string with_additions(const std::string& code, const std::vector<UserFile>& files, bool is_c);

// A header for nvcc to include first. By the time that cudaMemset has its value, that is an int.
extern const char* const memset_overloads;

}  // namespace emulator::driver
