// Builds .cu files and runs the programs, as a user would.
#pragma once

#include "common/files.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"
#include "mylab/build/builder.hpp"
#include "support/checks.hpp"

namespace toy::test {

#ifdef MYTOY_SANITIZE
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

inline const std::string sample_matrix = "sparsematrices/samplematrix.rua";

bool has_gpu();
bool mylab_uses_gpu();
bool can_contain();
// Tests never download them.
bool has_headers_of_libraries();
const mylab::VariantBuilder& cpu_builder(bool sanitize = false);
// Where no GPU is visible, it builds for sm_90.
const mylab::VariantBuilder& gpu_builder();

inline mylab::Source source_of(const std::string& path) { return {path, read_text(path)}; }

// A file with its own main(). Returns the program, which is in `folder`.
std::string build_program(const std::string& path, const ScratchFolder& folder,
                          const mylab::VariantBuilder& builder = cpu_builder(),
                          const std::vector<std::string>& libraries = {});

// The file with each first text replaced by the second.
using Edits = std::vector<std::pair<std::string, std::string>>;
mylab::Source edited(const std::string& path, const Edits& edits);
inline const std::string plain_toy = "tests/toys/plain.cu";
inline mylab::Source edited_toy(const Edits& edits) { return edited(plain_toy, edits); }

// Saves a shell script that can be run.
std::string save_script(const std::string& path, const std::string& commands);

Finished run_mylab(std::vector<std::string> arguments, const fs::path& folder = {},
                   const std::vector<std::string>& environment = {});

// A test of this kind runs on the CPU back end, and again on a GPU where there is one.
class OnBothBackends : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  static bool on_gpu() { return GetParam() == "gpu"; }
  // Tests of the harness's own guards need them, which a sanitized build leaves out.
  static const mylab::VariantBuilder& builder(bool with_sanitizers = sanitized);
  static std::string build(const mylab::Source& source, const mylab::Switches& switches = {},
                           bool with_sanitizers = sanitized);
  // Runs it on device 0. The output goes to out.txt in `scratch`.
  Finished run(const std::string& program, int operations, const std::string& input,
               const std::vector<std::string>& options = {}) const;
  // The same for an exercise.
  Finished run(const std::string& program, const std::string& input,
               const std::vector<std::string>& options = {}) const;
  // Of the last run.
  Json report() const { return Json::read(scratch / "report.json"); }

  ScratchFolder scratch;

 private:
  Finished run_with(std::vector<std::string> words, const std::vector<std::string>& options) const;
};

#define ON_BOTH_BACKENDS(suite)                                    \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "gpu"), \
                           [](const auto& backend) { return backend.param; })

}  // namespace toy::test
