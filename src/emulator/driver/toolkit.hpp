// The folder that `mylab with` makes. To a course's build it looks like a CUDA Toolkit. Its nvcc
// and its compilers for the host are this program, under other names.
#pragma once

#include <functional>

#include "system.hpp"

namespace emulator::driver {

class Toolkit {
 public:
  // Reads the settings in the folder of this program. The tools that it starts from now on see the
  // machine as it is, without the folder.
  Toolkit();

  // The same word, with this folder in the place of /usr/local/cuda.
  std::string redirected(const std::string& word) const;
  // The real compiler of this name.
  Words compiler_named(const std::string& name) const;
  // The options that put the checks into host code. They come after the user's own.
  Words checks_for(const Words& compiler, const Words& user_options) const;
  // Options with which the host's compiler finds CUDA's headers, and those of them that nvcc lacks.
  Words toolkit_headers() const;
  Words last_headers() const;
  std::string cuda_12_header() const { return lab_ + "/src/emulator/driver/cuda_12.h"; }
  // Runs the step again after fetching the headers of a library that it has missed.
  void with_headers(const std::function<void()>& step) const;
  void link(const Words& command) const;

  std::string folder;
  std::string nvcc;  // NVIDIA's
  Words cxx;

 private:
  std::string lab_, fetched_headers_;
  Words gcc_checks_, clang_checks_;
};

// Both take the arguments of the real program. nvcc.cpp and host_compilers.cpp have them.
void act_as_nvcc(const Toolkit& toolkit, const Words& arguments);
void act_as_host_compiler(const Toolkit& toolkit, const std::string& name, const Words& arguments);

}  // namespace emulator::driver
