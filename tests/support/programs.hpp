// Builds .cu files and runs the programs, as a user would.
#pragma once

#include "common/files.hpp"
#include "common/text.hpp"
#include "lab/workshop.hpp"
#include "support/checks.hpp"

namespace toy::test {

#ifdef MYTOY_SANITIZE
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

inline const std::string sample_matrix = "sparsematrices/samplematrix.rua";

bool has_nvcc();
bool has_gpu();
const lab::Workshop& workshop_for(const lab::Switches& configuration);

inline lab::Source source_of(const std::string& path) { return {path, read_text(path)}; }

// tests/toys/plain.cu with each first text replaced by the second.
using Edits = std::vector<std::pair<std::string, std::string>>;
lab::Source edited_toy(const Edits& edits);

Finished mylab(std::vector<std::string> arguments);

// A test of this kind runs on the CPU back end, and again on a GPU where there is one.
class OnBothBackends : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (on_gpu() && !has_gpu()) GTEST_SKIP() << "no GPU";
  }

  static bool on_gpu() { return GetParam() == "gpu"; }
  // Tests of the harness's own guards need them, which a sanitized build leaves out.
  static const lab::Workshop& workshop(bool with_sanitizers = sanitized);
  static std::string build(const lab::Source& source, const lab::Switches& switches = {},
                           bool with_sanitizers = sanitized);
  // Runs it on device 0. The output and the JSON go to out.txt and report.json in `scratch`.
  Finished run(const std::string& program, int operations, const std::string& input,
               const std::vector<std::string>& options = {}) const;

  ScratchFolder scratch;
};

#define ON_BOTH_BACKENDS(suite)                                    \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "gpu"), \
                           [](const auto& backend) { return backend.param; })

}  // namespace toy::test
