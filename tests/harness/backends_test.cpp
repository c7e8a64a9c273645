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
  for (const char* code : {"v = tex1Dfetch<float>(0, 1);", "asm volatile(\"exit;\");",
                           "\n#include <cub/cub.cuh>\n", "\n#include <curand_absent.h>\n"}) {
    const mylab::Variant variant = cpu_builder().build(edited_toy({{"values[i] = v;", code}}), {});
    EXPECT_TRUE(variant.program.empty());
    EXPECT_TRUE(contains(variant.log, "needs a GPU"));
    EXPECT_TRUE(contains(variant.log, "plain.cu:1"));
  }
  EXPECT_TRUE(contains(
      run_edited({{"using namespace", "#include <thread>\nusing namespace"},
                  {"const Index half",
                   "std::thread([] { cudaDeviceSynchronize(); }).join();\nconst Index half"}})
          .err,
      "several host threads needs a GPU"));
}

TEST(CpuBackend, CountsTheErrorsOfNvccOrSaysThatThereIsNone) {
  EXPECT_TRUE(contains(run_edited({}).out, "has not read this file"));
  EXPECT_TRUE(cpu_builder()
                  .build(edited_toy({{"i >= count", "i >= min(count, 1 << 30)"}}), {})
                  .program.empty());

  const ScratchFolder scratch;
  mylab::BuildConfig config = mylab::last_build_config(".");
  const auto builder_with = [&](const std::string& nvcc) {
    return mylab::VariantBuilder(fs::current_path(), {false, "", config.cxx, nvcc});
  };
  EXPECT_TRUE(contains(run_edited({}, builder_with(save_script(scratch / "broken", "exit 1"))).out,
                       "has not read this file"));

  if (config.nvcc.empty()) GTEST_SKIP() << "no nvcc";
  const mylab::VariantBuilder builder = builder_with(config.nvcc);
  EXPECT_FALSE(contains(run_edited({}, builder).out, "nvcc"));
  for (const Edits& edits :
       {Edits{{"i >= count", "i >= std::min<Index>(count, 1 << 30)"}},
        Edits{{"using Value", "bool beyond(Index i, Index n) { return i >= n; } using Value"},
              {"i >= count", "beyond(i, count)"}}}) {
    const mylab::Variant variant = builder.build(edited_toy(edits), {});
    EXPECT_TRUE(variant.program.empty());
    EXPECT_TRUE(contains(variant.log, "plain.cu(15): error"));
  }
}

TEST(CpuBackend, AKernelPrintsOnceForAllRepetitions) {
  const std::string out =
      run_edited({{"values[i] = v;", "values[i] = v; if (i == 500) printf(\"[%d]\", 42);"}}).out;
  EXPECT_TRUE(contains(out, "[42]"));
  EXPECT_EQ(out.find("[42]"), out.rfind("[42]"));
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
    EXPECT_TRUE(contains(result.out, "race on global memory between streams"));
    if (sanitized) {
      EXPECT_EQ(run_edited(edits, cpu_builder(true)).status, 1);
    }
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
