// What is particular to one back end.
#include <cstdlib>

#include "support/bundle.hpp"

namespace toy::test {
namespace {

Finished run_small(const std::string& program, const std::vector<std::string>& environment = {}) {
  return run_process({{program, "0", "4", "uniform:nonzeros=1001", "/dev/null"}, {}, environment});
}

// Built by itself, for tests of the build.
Finished run_edited(const Edits& edits, const mylab::VariantBuilder& builder = cpu_builder(),
                    const std::vector<std::string>& environment = {}) {
  const mylab::Variant variant = builder.build(edited_toy(edits), {});
  EXPECT_FALSE(variant.program.empty()) << variant.log;
  return run_small(variant.program, environment);
}

// For code that must not compile. It stands on line 2.
mylab::Source kernel_with(const std::string& code) {
  return {"short.cu",
          "int on_the_host() { return 1; } __global__ void k(float& v, int i) {\n" + code + "}"};
}

Bundle on_the_cpu;
Version version_with(const Edits& edits) { return on_the_cpu.add(plain_toy, edits); }
const Version unedited = version_with({});

TEST(CpuBackend, SaysWhatNeedsAGpu) {
  for (const char* code : {"v = tex1Dfetch<float>(0, 1);", "asm volatile(\"exit;\");",
                           "\n#include <cub/cub.cuh>\n", "\n#include <curand_absent.h>\n"}) {
    const mylab::Variant variant = cpu_builder().build(kernel_with(code), {});
    EXPECT_TRUE(variant.program.empty());
    EXPECT_TRUE(contains(variant.log, "needs a GPU"));
    EXPECT_TRUE(contains(variant.log, code[0] == '\n' ? "short.cu:3" : "short.cu:2"));
  }
}

const Version with_a_thread =
    version_with({{"using namespace", "#include <thread>\nusing namespace"},
                  {"const Index half",
                   "std::thread([] { cudaDeviceSynchronize(); }).join();\nconst Index half"}});
TEST(CpuBackend, SaysThatASecondHostThreadNeedsAGpu) {
  EXPECT_TRUE(contains(run_small(with_a_thread.program()).err, "several host threads needs a GPU"));
}

TEST(CpuBackend, CountsTheErrorsOfNvccOrSaysThatThereIsNone) {
  EXPECT_TRUE(contains(run_small(unedited.program()).out, "has not read this file"));
  EXPECT_TRUE(contains(cpu_builder().build(kernel_with("v = min(long{i}, 1 << 30);"), {}).log,
                       "ambiguous"));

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
  // The grading tests have another such error: std::min in a kernel.
  const mylab::Variant variant = builder.build(kernel_with("v = on_the_host();"), {});
  EXPECT_TRUE(variant.program.empty());
  EXPECT_TRUE(contains(variant.log, "short.cu(2): error"));
}

const Version printing =
    version_with({{"values[i] = v;", "values[i] = v; if (i == 500) printf(\"[%d]\", 42);"}});
TEST(CpuBackend, AKernelPrintsOnceForAllRepetitions) {
  const std::string out = run_small(printing.program()).out;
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

const Version on_the_host =
    version_with({{"const Index half", "job.device_values[0] += 1;\nconst Index half"}});
TEST(CpuBackend, CatchesHostCodeThatUsesDeviceMemory) {
  const Finished result = run_small(on_the_host.program());
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(contains(result.err, "host code used device memory"));
}

const std::array missing_waits{
    version_with({{"HostToDevice, streams[0]", "HostToDevice, streams[1]"}}),
    version_with({{"- half, streams[0]", "- half, streams[1]"}}),
    version_with({{"cudaMemcpyAsync(job.host_output", "cudaMemcpy(job.host_output"},
                  {"DeviceToHost, streams[0]", "DeviceToHost"}})};
TEST(CpuBackend, CatchesEachUsualMissingWaitEveryTime) {
  for (const Version& version : missing_waits) {
    const Finished result = run_small(version.program());
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(contains(result.out, "race on global memory between streams"));
    if (sanitized) {
      EXPECT_EQ(run_small(version.program(cpu_builder(true))).status, 1);
    }
    EXPECT_EQ(run_small(version.program()).out, result.out);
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
      run_small(unedited.program(), {"PATH=" + scratch.path().string(), "CUDA_VISIBLE_DEVICES"})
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
