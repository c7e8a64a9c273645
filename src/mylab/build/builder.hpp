// Builds variants of mytoy through the Makefile, and caches them. ./mytoy is never touched.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "mylab/containment/containment.hpp"

namespace toy::mylab {

using Switches = std::map<std::string, std::string>;  // MU3 -> 256

// With the switch that makes a build on the CPU back end one for a profile.
Switches profiled(Switches switches);

struct Source {
  std::string name;
  std::string text;
  std::map<std::string, std::string> headers = {};  // by their paths from its folder
};

// As mytoy.cu, with its headers.
void write_source(const Source& source, const fs::path& folder);

// By its extension: C or C++.
bool is_host_source(const std::string& name);

// What a program with its own main() is built from. Each source's name is its path.
struct ProgramFiles {
  std::vector<Source> sources;
  std::vector<std::string> header_folders = {};
  std::vector<std::string> macros = {};     // as in N=4
  std::vector<std::string> libraries = {};  // as in m, for -lm
};

struct Variant {
  fs::path program;  // empty if the build failed
  std::string log;
  bool lacks_main = false;
  bool was_starved = false;             // the machine was too busy to finish the build
  bool needs_gpu = false;               // it uses a part of CUDA that the CPU back end lacks
  std::string missing_library = {};     // of the Toolkit, whose headers a program includes
  std::vector<std::string> calls = {};  // of its own code; known only with the switch ASK_CALLS
};

// The checkout that holds this program, at its top or in build/, or the folder that `make install`
// put beside it.
fs::path project_root();
// The project's own mytoy.cu stands in where the current folder has none.
fs::path find_toy(const std::string& name);

fs::path user_cache();

struct BuildConfig {
  bool gpu = false;
  std::string cuda_arch;  // empty for the CPU, or to let make find the GPU
  std::string cxx;
  std::string nvcc;
  bool sanitize = false;
};
BuildConfig last_build_config(const fs::path& root);

class VariantBuilder {
 public:
  // Brings the harness up to date. Throws if that fails.
  VariantBuilder(fs::path root, BuildConfig config);
  VariantBuilder() : VariantBuilder(project_root(), last_build_config(project_root())) {}
  // For the CPU back end, whichever the last make chose.
  static VariantBuilder for_profiles();

  const fs::path& root() const { return root_; }
  bool has_gpu_backend() const { return config_.gpu; }
  // Where make keeps this back end's files, from the root.
  const std::string& backend_folder() const { return backend_folder_; }
  fs::path probe() const { return root_ / backend_folder_ / "probe"; }
  // Changes whenever the harness does.
  std::string stamp() const { return backend_folder_ + harness_stamp_; }

  // Both are safe to call from several threads. The second uses no cache.
  Variant build(const Source& source, const Switches& switches) const;
  Variant build_in(const fs::path& folder, const Source& source, const Switches& switches) const;

  // It fetches the headers of a library of the Toolkit, if the program needs them.
  Variant build_program(const fs::path& folder, const ProgramFiles& files,
                        Switches switches = {}) const;
  fs::path fetched_headers() const;
  // Where programs can be kept and run.
  ScratchFolder scratch_folder() const;

  // A builder in `folder` with the harness alone. With a containment, its compilers can read only
  // that harness and the toolchain.
  VariantBuilder isolated_copy(const fs::path& folder,
                               const std::optional<Containment>& containment) const;
  std::vector<std::string> compilers() const;

  Finished make(const std::string& goal, const Switches& switches = {}, Command command = {}) const;

 private:
  Command make_command(const std::string& goal, const Switches& switches, Command command) const;
  fs::path copy_harness(const fs::path& folder) const;
  fs::path cache_folder() const;
  Variant compile(const std::string& goal, const fs::path& folder, const Source& source,
                  const Switches& switches) const;
  Variant compile_part(const std::string& goal, const fs::path& folder, const Source& source,
                       const ProgramFiles& files, Switches switches) const;

  fs::path root_;
  BuildConfig config_;
  bool prebuilt_;
  std::optional<Containment> containment_;
  std::string backend_folder_;
  std::string harness_stamp_;
};

}  // namespace toy::mylab
