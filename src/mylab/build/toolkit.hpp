// mylab with: a folder that looks like a CUDA Toolkit to a course's own build, and that builds for
// the CPU back end. docs/emulator.md says how.
#pragma once

#include "mylab/build/builder.hpp"

namespace toy::mylab {

// Brings the folder up to date, and returns the environment under which a build uses it.
std::vector<std::string> prepare_toolkit(const VariantBuilder& builder);

// Whether the file is a program, and whether it is one that such a build has made.
bool is_program(const fs::path& file);
bool is_for_cpu_back_end(const fs::path& program);

}  // namespace toy::mylab
