// mylab profile, as a user types it. tests/mylab/page_in_browser.py looks at its page.
#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle profiled_files;
const Edits wrong_at_two_operations{{"values[i] = v;", "values[i] = operations == 2 ? 0 : v;"}};
const Version wrong_file = profiled_files.add(plain_toy, wrong_at_two_operations);
const Version ignoring_file =
    profiled_files.add(plain_toy, wrong_at_two_operations, {{"MU3", "64"}});

class ProfileCommand : public testing::Test {
 protected:
  Finished profile(std::vector<std::string> words,
                   const std::vector<std::string>& environment = {}) const {
    words.insert(words.begin(), {"profile", "--json", "counts.json"});
    return run_mylab(words, scratch.path(), environment);
  }
  Json counts() const { return Json::read(scratch / "counts.json"); }

  ScratchFolder scratch;
  std::string sample = fs::absolute(sample_matrix);
};

TEST_F(ProfileCommand, EstimatesTheCallsOfALibrary) {
  if (!has_headers_of_libraries()) GTEST_SKIP() << "this nvcc lacks the libraries' headers";
  save(scratch / "numbers.cu",
       "#include <curand.h>\nint main() { float* p; cudaMalloc(&p, 1 << 24); curandGenerator_t g;\n"
       "curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);\n"
       "curandGenerateUniform(g, p, 1 << 22); cudaDeviceSynchronize(); }");
  EXPECT_TRUE(contains(profile({"numbers.cu"}).out, "NVIDIA's libraries are estimated at about"));
  // To write 16 MiB at an H100's 3,000 GB/s takes 5.6 microseconds.
  EXPECT_GT(counts()["estimate"]["routines_microseconds"].number(), 5.6);
  EXPECT_LT(counts()["estimate"]["routines_microseconds"].number(), 30);
}

TEST_F(ProfileCommand, NamesTheLineAndTheCauseAndIsSilentAboutGoodCode) {
  const std::string name = "<b>my $(touch made) caf\xE9.cu";
  save(scratch / name,
       "\xEF\xBB\xBF// caf\xE9\r\n\r\n#include <cstdlib>\r\n"
       "__global__ void copy(float* to, const float* from, int stride) {\r\n"
       "\tto[threadIdx.x] = from[threadIdx.x * stride];  // \x1B[2J </code>{0}\r\n}\r\n"
       "int main(int, char** v) { float* p; cudaMalloc(&p, 8192); cudaMemset(p, 0, 8192);\r\n"
       "  copy<<<1, 64>>>(p, p + 64, atoi(v[1])); return atoi(v[2]); }");
  const Finished strided = profile({name, "--arch", "sm_90", "--", "8", "0"});
  EXPECT_EQ(strided.status, 0) << strided.err;
  EXPECT_TRUE(
      contains(strided.out,
               "1. kernel copy, line 5: a warp's load touches 32 sectors where 4 would do, because "
               "the addresses of neighbouring threads are 32 bytes apart."));
  EXPECT_TRUE(contains(strided.out, "to[threadIdx.x] = from[threadIdx.x * stride];  // ?[2J"));
  const Json kernel = counts()["kernels"].items().at(0);
  EXPECT_EQ(kernel["name"], "copy");
  EXPECT_EQ(kernel["lines"].items().at(1)["global_loads"]["sectors"], 64);
  EXPECT_EQ(kernel["occupancy"]["blocks"], 32);
  EXPECT_TRUE(contains(strided.out, "µs on an H100 for the kernels below"));
  EXPECT_FALSE(contains(strided.out, "changed "));
  EXPECT_EQ(read_text(scratch / "runs/profile-1/profile.json"), read_text(scratch / "counts.json"));
  EXPECT_TRUE(contains(read_text(scratch / "runs/profile-1/profile.html"), "&#60;/code&#62;{0}"));
  EXPECT_FALSE(fs::exists(scratch / "made") || fs::exists("made"));

  const Finished failing = profile({name, "--", "1", "7"});
  EXPECT_EQ(failing.status, 7);
  EXPECT_FALSE(contains(failing.out, "estimate"));
  EXPECT_TRUE(counts()["estimate"].is_null() &&
              counts()["kernels"].items().at(0)["estimate"].is_null());
  EXPECT_TRUE(contains(failing.out, "Nothing in these counts stands out"));
  EXPECT_TRUE(contains(read_text(scratch / "runs/profile-2/profile.html"), "ended with status 7"));

  const Finished cured = profile({name, "--kernel", "copy", "--", "1", "0"});
  EXPECT_TRUE(contains(cured.out, "changed   since profile-1, which profiled "));
  EXPECT_TRUE(contains(cured.out, "sectors 72 → 16"));
  // The same arguments as the first run: that profile counts, although a newer one lies beside it.
  EXPECT_TRUE(contains(profile({name, "--", "8", "0"}).out, "changed   since profile-1\n"));
}

TEST_F(ProfileCommand, ScalesASampleOfBlocksUpAndRaisesNoFalseAlarm) {
  save(scratch / "large.cu", R"(#include <cstdlib>
    __global__ void fill(int* to) { to[(blockIdx.x * blockDim.x + threadIdx.x) * 8] = 1; }
    __global__ void add(int* sum, const int* from) { atomicAdd(sum, from[blockIdx.x * 512]); }
    int main(int, char** words) {
      int *values, *sum;
      cudaMalloc(&values, 4096 * 512 * sizeof(int));
      cudaMallocManaged(&sum, sizeof(int));
      *sum = 0;
      fill<<<atoi(words[1]), 64>>>(values);
      add<<<atoi(words[1]), 1>>>(sum, values);
      cudaDeviceSynchronize();
      return *sum == 4096 ? 0 : 3;
    })");
  EXPECT_EQ(profile({"large.cu", "--", "4096"}).status, 0);
  const Json whole = counts()["kernels"].items().at(0);
  EXPECT_EQ(whole["skipped_blocks"], 0);

  const Finished sampled = profile({"large.cu", "--sample", "64", "--", "4096"});
  EXPECT_EQ(sampled.status, 3);
  EXPECT_TRUE(contains(sampled.err, "the program's results will be wrong"));
  EXPECT_TRUE(contains(sampled.out, "of the 8,192 blocks have run, and the counts are scaled up"));
  EXPECT_TRUE(contains(sampled.out, "kernel fill, line 2: a warp's store touches 32 sectors"));
  EXPECT_TRUE(counts()["warnings"].items().empty());
  const Json::Items kernels = counts()["kernels"].items();
  EXPECT_NEAR(kernels.at(0)["skipped_blocks"].number(), 4096 - 64, 4);
  EXPECT_EQ(kernels.at(1)["skipped_blocks"], 0) << "its blocks meet in an atomic";
  for (const char* group : {"warps", "global_stores", "balance", "occupancy"})
    EXPECT_EQ(kernels[0][group], whole[group]) << group;
  EXPECT_NEAR(
      kernels[0]["estimate"]["microseconds"].number() / whole["estimate"]["microseconds"].number(),
      1, 0.05);

  EXPECT_EQ(profile({"large.cu", "--sample", "64", "--", "64"}).status, 3);
  EXPECT_TRUE(counts()["estimate"].is_null()) << "all blocks have run, and the program has failed";
  EXPECT_TRUE(contains(counts()["subject"].text(), "without the checks for races"));
  EXPECT_TRUE(contains(profile({sample, "--sample", "64"}).err, "is for a program with a main()"));
}

TEST_F(ProfileCommand, SaysWhenTheProgramHasAFaultOrLeavesNoProfile) {
  save(scratch / "racy.cu",
       "#include <unistd.h>\n#include <cassert>\n__global__ void k(int* p) { p[0] = threadIdx.x; "
       "assert(threadIdx.x == "
       "0); }\n"
       "int main(int count, char**) { int* p; cudaMalloc(&p, 8); k<<<1, 2>>>(p);\n"
       "  if (count > 1) _exit(0); }");
  const Finished racy = profile({"racy.cu"});
  EXPECT_EQ(racy.status, 1);
  EXPECT_TRUE(contains(racy.err, "racy.cu:3: race"));
  EXPECT_TRUE(contains(counts()["warnings"].texts().at(0), "has a fault"));
  EXPECT_TRUE(contains(counts()["warnings"].texts().at(1), "k was stopped"));
  const Finished abrupt = profile({"racy.cu", "--", "abrupt"});
  EXPECT_EQ(abrupt.status, 1);
  EXPECT_TRUE(contains(abrupt.err, "there is no profile"));
  EXPECT_FALSE(fs::exists(scratch / "runs/profile-2"));
}

TEST_F(ProfileCommand, CountsOnePhaseOfAStudentsFileOnce) {
  const Finished starter = profile({sample});
  EXPECT_EQ(starter.status, 0) << starter.err;
  const Json kernel = counts()["kernels"].items().at(0);
  EXPECT_EQ(kernel["launches"], 1000);
  EXPECT_EQ(kernel["global_stores"]["bytes"], 30'000 * 8);
  EXPECT_EQ(counts()["overlap"]["copied_bytes"], 2 * 30'000 * 8);
  EXPECT_EQ(counts()["findings"].items().at(0)["kind"], "small_launches");
  EXPECT_EQ(counts()["findings"].items().at(1)["kind"], "idle_warps");

  EXPECT_EQ(profile({sample, "--boundary", "kernels"}).status, 0);
  EXPECT_EQ(counts()["overlap"]["copied_bytes"], 0);
  EXPECT_EQ(profile({"uniform:nonzeros=32k", "MU3=256", "MU5=whole"}).status, 0);
  EXPECT_EQ(counts()["findings"], Json::array({}));
}

TEST_F(ProfileCommand, ShowsMeasuredTimesBesideTheEstimatesOnlyOnAGpu) {
  if (mylab_uses_gpu() && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
  for (const std::string& subject : {sample, fs::absolute("tests/programs/counted.cu").string()}) {
    const Finished result = profile({subject, "--measure"});
    if (contains(result.err, "needs CUPTI")) continue;
    ASSERT_EQ(result.status, mylab_uses_gpu() ? 0 : 3) << result.err;
    EXPECT_TRUE(contains(result.out + result.err,
                         mylab_uses_gpu() ? "estimate (µs)   measured (µs)" : "needs a GPU"));
    if (mylab_uses_gpu()) {
      EXPECT_GT(counts()["kernels"].items().at(0)["measured_microseconds"].number(), 0);
    }
  }
}

TEST_F(ProfileCommand, DoesNotPassOffWrongResultsOrIgnoredSwitches) {
  const std::string stand_in = profiled_files.stand_in_for_make(scratch);
  save(scratch / "wrong.cu", wrong_file.source().text);
  const Finished wrong = profile({sample, "TOY=wrong.cu", "OPERATIONS=2"}, {stand_in});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_TRUE(contains(wrong.err, "the program failed its check"));
  EXPECT_TRUE(contains(wrong.out + wrong.err, "in complete()\n")) << "launch() alone was not tried";
  const Finished ignored = profile({"wrong.cu", sample, "MU3=64"}, {stand_in});
  EXPECT_EQ(ignored.status, 1);
  EXPECT_TRUE(contains(ignored.err, "the source ignores MU3=64"));
}

TEST_F(ProfileCommand, RefusesBadInputAndLosesNothing) {
  save(scratch / "counts.json", "kept");
  for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"absent.cu"}, "absent.cu"},
           {{save(scratch / "half.cu", "int f();")}, "has no main()"},
           {{"absent.rua"}, "absent.rua"},
           {{"counts.json"}, "--json"},
           {{sample, "MU3=32,64"}, "takes one MU3"},
           {{save(scratch / "whole.cu", "int main() {}"), "--boundary", "kernels"}, "has a main()"},
           {{sample, "--arch", "sm_1"}, "sm_75"},
           {{sample, "--kernel", "operat"}, "These did: operate"},
           {{sample, "--out", "."}, "never overwritten"}}) {
    const Finished result = profile(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_TRUE(contains(result.err, message));
  }
  EXPECT_EQ(read_text(scratch / "counts.json"), "kept");
  EXPECT_FALSE(fs::exists(scratch / "runs/profile-1"));
}

}  // namespace
}  // namespace toy::test
