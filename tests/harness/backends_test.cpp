// What is particular to one back end.
#include <cstdlib>

#include "support/programs.hpp"

namespace toy::test {
namespace {

Finished run_edited(const Edits& edits, const mylab::VariantBuilder& builder = cpu_builder(),
                    const std::vector<std::string>& environment = {}) {
  const mylab::Variant variant = builder.build(edited_toy(edits), {});
  EXPECT_FALSE(variant.program.empty()) << variant.log;
  return run_process(
      {{variant.program, "0", "4", "uniform:nonzeros=1001", "/dev/null"}, {}, environment});
}

TEST(CpuBackend, SaysWhatNeedsAGpu) {
  for (const char* code :
       {"__shared__ Value tile[4];", "__syncthreads();", "v = __shfl_sync(~0U, v, 0);",
        "asm volatile(\"exit;\");", "\n#include <cub/cub.cuh>\n"}) {
    const mylab::Variant variant = cpu_builder().build(edited_toy({{"values[i] = v;", code}}), {});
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
  EXPECT_TRUE(contains(run_edited({{"if (i >= count) return;", ""}}, cpu_builder(true)).err,
                       "mytoy.cu:16"));
}

TEST(CpuBackend, SaysToRebuildBesideAGpu) {
  const ScratchFolder scratch;
  save_script(scratch / "nvidia-smi", "echo 'GPU 0: A card'");
  EXPECT_TRUE(contains(
      run_edited({}, cpu_builder(), {"PATH=" + scratch.path().string(), "CUDA_VISIBLE_DEVICES"})
          .err,
      "there is a GPU here"));
}

TEST(GpuBackend, NeverFallsBackToTheCpu) {
  if (!has_gpu() && std::getenv("CI") == nullptr)
    GTEST_SKIP() << "it would build the GPU harness just for this";
  const Finished result =
      run_edited({{"values[i] = v;",
                   "__shared__ Value tile[128]; tile[i % 128] = v; values[i] = tile[i % 128];"}},
                 gpu_builder(), {"CUDA_VISIBLE_DEVICES="});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(contains(result.err, "make BACKEND=cpu"));
}

}  // namespace
}  // namespace toy::test
