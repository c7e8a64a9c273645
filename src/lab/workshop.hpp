// Builds variants of mytoy through the Makefile, and caches them. ./mytoy is never touched.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/process.hpp"

namespace toy::lab {

namespace fs = std::filesystem;

using Switches = std::map<std::string, std::string>;  // MU3 -> 256

struct Source {
  std::string name;
  std::string text;
};

struct Variant {
  fs::path program;  // empty if the build failed
  std::string log;
};

fs::path own_program();
// The checkout that holds this program, or the folder that `make install` put beside it.
fs::path project_root();
// BACKEND, CUDA_ARCH, CXX and NVCC, as the last `make` had them.
Switches build_configuration(const fs::path& root);

class Workshop {
 public:
  // Brings the harness up to date. Throws if that fails.
  Workshop(fs::path root, Switches configuration);
  Workshop() : Workshop(project_root(), build_configuration(project_root())) {}

  bool has_gpu_backend() const { return configuration_.at("BACKEND") == "gpu"; }
  fs::path probe() const { return root_ / backend_folder_ / "probe"; }
  // Changes whenever the harness does.
  const std::string& stamp() const { return stamp_; }

  // Throws InputError, with the valid choices, unless the Makefile accepts these.
  void validate(const Switches& switches) const;

  // Both are safe to call from several threads. The second uses no cache.
  Variant build(const Source& source, const Switches& switches) const;
  Variant build_in(const fs::path& folder, const Source& source, const Switches& switches) const;

  // A workshop in `folder` with the harness alone, from which no solution can be included.
  Workshop isolated_copy(const fs::path& folder) const;

  Finished make(const std::string& goal, const Switches& switches = {}, Command command = {}) const;

 private:
  fs::path root_;
  Switches configuration_;
  bool prebuilt_;
  std::string backend_folder_;
  std::string stamp_;
};

}  // namespace toy::lab
