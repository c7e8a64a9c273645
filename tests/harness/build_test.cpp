// The Makefile, and what is particular to one back end.
#include <cstdlib>

#include "support/programs.hpp"

namespace toy::test {
namespace {

const lab::Workshop& cpu(const char* sanitize = "0") {
  return workshop_for({{"BACKEND", "cpu"}, {"SANITIZE", sanitize}});
}

Finished run_edited(const Edits& edits, const lab::Workshop& workshop = cpu(),
                    const std::vector<std::string>& environment = {}) {
  const lab::Variant variant = workshop.build(edited_toy(edits), {});
  EXPECT_FALSE(variant.program.empty()) << variant.log;
  return run_process(
      {{variant.program, "0", "4", "uniform:nonzeros=1001", "/dev/null"}, {}, environment});
}

TEST(Build, AnInvalidSwitchStopsItWithTheChoices) {
  for (const auto& [name, value, message] :
       std::vector<std::array<std::string, 3>>{{"MU1", "half", "double or float or int"},
                                               {"MU2", "sub", "add or mul or div or fma"},
                                               {"MU3", "100", "multiple of 32"},
                                               {"MU3", "2048", "multiple of 32"},
                                               {"MU3", "32 64", "multiple of 32"},
                                               {"MU4", "0", "per_kernel or single"},
                                               {"MU5", "row", "column or graph or whole"},
                                               {"UNROLL", "-1", "automatic or a count"},
                                               {"MU6", "1", "is not a switch"},
                                               {"mu3", "32", "is not a switch"}}) {
    const Finished result = cpu().make("FORCE", {{name, value}});
    EXPECT_FALSE(result.ok());
    EXPECT_TRUE(contains(result.err, message));
  }
  EXPECT_TRUE(contains(cpu().build(edited_toy({{"MU2 add", "MU2 sub"}}), {}).log,
                       "MU2 must be add, mul, div or fma"));
}

TEST(Build, AChangedSwitchOrFileRebuildsAndNothingElseDoes) {
  const ScratchFolder scratch;
  const std::string toy = save(scratch / "my toy é.cu", read_text("tests/toys/plain.cu"));
  const auto compiles = [&](const char* type) {
    const Finished result = cpu().make("build/cpu/mytoy", {{"TOY", toy}, {"MU1", type}});
    EXPECT_TRUE(
        contains(run_process({{"build/cpu/mytoy", "0", "1", "uniform", "/dev/null"}}).out, type))
        << result.err;
    return result.err.find("compile") != std::string::npos;
  };
  EXPECT_TRUE(compiles("float"));
  EXPECT_FALSE(compiles("float"));
  EXPECT_TRUE(compiles("int"));
  const auto earlier = lab::fs::last_write_time(toy);
  save(toy, "// edited\n" + read_text(toy));
  lab::fs::last_write_time(toy, earlier);
  EXPECT_TRUE(compiles("int"));
  lab::fs::remove(toy);
  EXPECT_TRUE(cpu().make("build/cpu/mytoy").ok());
}

TEST(CpuBackend, SaysWhatNeedsAGpu) {
  for (const char* code :
       {"__shared__ Value tile[4];", "__syncthreads();", "v = __shfl_sync(~0U, v, 0);",
        "asm volatile(\"exit;\");", "\n#include <cub/cub.cuh>\n"}) {
    const lab::Variant variant = cpu().build(edited_toy({{"values[i] = v;", code}}), {});
    EXPECT_TRUE(variant.program.empty());
    EXPECT_TRUE(contains(variant.log, "needs a GPU"));
  }
}

TEST(CpuBackend, TranslatesLaunchesHoweverTheyAreTypedAndKeepsLineNumbers) {
  const Edits edits{
      {"// A right", "\xEF\xBB\xBF/* not<<<a, launch>>>() */ // A right"},
      {"if (count > 0) operate<<<blocks,", "if(count>0)::operate\n  <<< dim3(blocks) /* >>> */,\n"},
      {"using Plan",
       "const char* text = \"k<<<1, 1>>>('\";\nstatic_assert(1'000 > 0);\nusing Plan"},
      {"Toy mytoy", "static_assert(__LINE__ == 48);\nToy mytoy"},
      {"\n", "\r\n"}};
  EXPECT_TRUE(contains(run_edited(edits).out, "PASS"));
}

TEST(CpuBackend, CatchesHostCodeThatUsesDeviceMemory) {
  const Finished result =
      run_edited({{"const Index half", "job.device_values[0] += 1;\nconst Index half"}});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(contains(result.err, "host code used device memory"));
}

TEST(CpuBackend, CatchesEachUsualMissingWaitEveryTime) {
  for (const Edits& edits :
       {Edits{{"HostToDevice, streams[0]", "HostToDevice, streams[1]"}},
        Edits{{"- half, streams[0]", "- half, streams[1]"}},
        Edits{{"cudaMemcpyAsync(job.host_output", "cudaMemcpy(job.host_output"},
              {"DeviceToHost, streams[0]", "DeviceToHost"}}}) {
    const Finished result = run_edited(edits);
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(run_edited(edits).out, result.out);
  }
}

TEST(CpuBackend, TheSanitizerShowsTheStudentsLine) {
  if (!sanitized) GTEST_SKIP() << "make SANITIZE=1 test runs it";
  EXPECT_TRUE(contains(run_edited({{"if (i >= count) return;", ""}}, cpu("1")).err, "mytoy.cu:16"));
}

TEST(CpuBackend, SaysToRebuildBesideAGpu) {
  const ScratchFolder scratch;
  lab::fs::permissions(save(scratch / "nvidia-smi", "#!/bin/sh\necho 'GPU 0: A card'\n"),
                       lab::fs::perms::owner_all);
  EXPECT_TRUE(contains(
      run_edited({}, cpu(), {"PATH=" + scratch.path().string(), "CUDA_VISIBLE_DEVICES"}).err,
      "there is a GPU here"));
}

TEST(GpuBackend, NeverFallsBackToTheCpu) {
  if (!has_gpu() && std::getenv("CI") == nullptr)
    GTEST_SKIP() << "it would build the GPU harness just for this";
  const lab::Workshop* gpu = &workshop_for(
      {{"BACKEND", "gpu"}, {"SANITIZE", "0"}, {"CUDA_ARCH", has_gpu() ? "" : "sm_90"}});
  const Finished result =
      run_edited({{"values[i] = v;",
                   "__shared__ Value tile[128]; tile[i % 128] = v; values[i] = tile[i % 128];"}},
                 *gpu, {"CUDA_VISIBLE_DEVICES="});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(contains(result.err, "make BACKEND=cpu"));
}

}  // namespace
}  // namespace toy::test
