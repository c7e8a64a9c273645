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

TEST(CpuBackend, SaysWhichFunctionOrLibraryNeedsAGpu) {
  for (const auto& [code, name] :
       {std::pair{"} void f() { cudaIpcCloseMemHandle(0);", "cudaIpcCloseMemHandle"},
        {"\n#include <curand_absent.h>\n", "curand"}}) {
    const mylab::Variant variant = cpu_builder().build(kernel_with(code), {});
    EXPECT_TRUE(variant.program.empty() && variant.needs_gpu);
    EXPECT_TRUE(contains(variant.log, std::string(name) + " needs a GPU"));
  }
}

const Version with_a_rare_instruction =
    version_with({{"values[i] = v;", "values[i] = v; if (i == 500) asm(\"pmevent 1;\");"}});
const Version never_reaching_it =
    version_with({{"values[i] = v;", "values[i] = v; if (i == 5000) asm(\"pmevent 1;\");"}});
TEST(CpuBackend, NamesAnInstructionThatItLacksOnceThatIsReached) {
  const Finished result = run_small(with_a_rare_instruction.program());
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(contains(result.err, "plain.cu:18: the PTX instruction pmevent needs a GPU"));
  EXPECT_TRUE(contains(run_small(never_reaching_it.program()).out, "PASS"));
}

const Version with_a_thread =
    version_with({{"using namespace", "#include <thread>\nusing namespace"},
                  {"const Index half",
                   "std::thread([] { cudaDeviceSynchronize(); }).join();\nconst Index half"}});
TEST(CpuBackend, LetsASecondHostThreadCallCuda) {
  EXPECT_TRUE(contains(run_small(with_a_thread.program()).out, "PASS"));
}

TEST(CpuBackend, ShowsTheErrorsAndWarningsOfNvcc) {
  const mylab::Variant variant =
      cpu_builder().build(kernel_with("int unused; v = on_the_host();"), {});
  EXPECT_TRUE(variant.program.empty() && !variant.needs_gpu);
  EXPECT_TRUE(contains(variant.log, "short.cu(2): error"));
  EXPECT_TRUE(contains(variant.log, "short.cu(2): warning"));
}

const Version printing =
    version_with({{"values[i] = v;", "values[i] = v; if (i == 500) printf(\"[%d]\", 42);"}});
TEST(CpuBackend, AKernelPrintsOnceForAllRepetitions) {
  const std::string out = run_small(printing.program()).out;
  EXPECT_TRUE(contains(out, "[42]"));
  EXPECT_EQ(out.find("[42]"), out.rfind("[42]"));
}

TEST(CpuBackend, TakesAFileAsWindowsSavesItAndKeepsLineNumbers) {
  const Edits edits{
      {"// A right", "\xEF\xBB\xBF// A right"}, {"if (i >= count) return;", ""}, {"\n", "\r\n"}};
  EXPECT_TRUE(contains(run_edited(edits).out, "plain.cu:16: thread"));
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

const Version past_a_host_array =
    version_with({{"const Index half", "(new int[1])[job.operations] = 1;\nconst Index half"}});
TEST(CpuBackend, TheSanitizerShowsTheStudentsLineInHostCode) {
  if (!sanitized) GTEST_SKIP() << "make SANITIZE=1 test runs it";
  const std::string report = run_small(past_a_host_array.program(cpu_builder(true))).err;
  EXPECT_TRUE(contains(report, "heap-buffer-overflow") && contains(report, "plain.cu:"));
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
