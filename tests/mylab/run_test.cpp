// mylab run, as a user types it.
#include <regex>

#include "support/programs.hpp"

namespace toy::test {
namespace {

class RunCommand : public testing::Test {
 protected:
  Finished run_text(const std::string& text, std::vector<std::string> more = {}) const {
    save(scratch / name, text);
    more.insert(more.begin(), {"run", name});
    return run_mylab(more, scratch.path());
  }

  ScratchFolder scratch;
  std::string name = "my $(touch made) `touch made` 'first'.cu";
};

TEST_F(RunCommand, PassesOnArgumentsOutputAndStatusAndFindsHeaders) {
  fs::create_directory(scratch / "my $headers");
  save(scratch / "my $headers/far.h", "#define SHAPE <<<1, 2>>>\n#define LAUNCH(k) k SHAPE()\n");
  save(scratch / "near.cuh",
       "__global__ void greet() { if (threadIdx.x == 1) printf(\"hello\\n\"); }\n");
  const Finished result = run_text(
      "\xEF\xBB\xBF// caf\xE9\r\n#include <cstdio>\r\n#include <far.h>\r\n#include \"near.cuh\"\r\n"
      "int main(int, char** v) { LAUNCH(greet); cudaDeviceSynchronize(); printf(\"%s|%s\", v[1], "
      "v[2]); return 7; }",
      {"-I", "my $headers", "--", "--no-check", "a b"});
  EXPECT_EQ(result.out, "hello\n--no-check|a b") << result.err;
  EXPECT_EQ(result.status, 7);
  EXPECT_FALSE(fs::exists(scratch / "made") || fs::exists("made"));
}

TEST_F(RunCommand, TakesSeveralFilesMacrosAndLibrariesAndFollowsAThread) {
  fs::create_directory(scratch / "more");
  save(scratch / "more/twice.cu", "__device__ float twice(float x) { return FACTOR * x; }");
  save(scratch / "more/name.c",
       "#include \"near.h\"\nconst char* name(void) { char* new = NAME; return crc32(0, 0, 0) == 0 "
       "? new : 0; }");
  const std::string text =
      "#include <cstdio>\nextern \"C\" const char* name();\n__device__ float twice(float x);\n"
      "__global__ void k(float* v) { v[threadIdx.y] = twice(v[threadIdx.y]); }\n"
      "int main(int, char** argv) { float* v;\ncudaMallocManaged(&v, 8); v[0] = 1; v[1] = 1.5;\n"
      "k<<<1, dim3(1, 2)>>>(v); cudaDeviceSynchronize(); printf(\"%g %s %s\", v[1], name(), "
      "argv[1]); }";
  save(scratch / "more/near.h", "unsigned long crc32(unsigned long, const void*, unsigned);");
  const Finished result = run_text(text, {"more/twice.cu", "-DFACTOR=2", "more/name.c", "-D",
                                          "NAME=\"a, \\\"$(touch made)\\\"\"", "-l", "z",
                                          "--follow", "0,(0, 1)", "--", "other.cu"});
  EXPECT_EQ(result.out, "3 a, \"$(touch made)\" other.cu") << result.err;
  EXPECT_TRUE(contains(result.err, "follow: kernel k, block 0, thread (0, 1)\n"));
  for (const char* step :
       {"reads v[1] = 1", "more/twice.cu:1:  __device__ float twice", "writes v[1] = "})
    EXPECT_TRUE(contains(result.err, step));
  EXPECT_FALSE(contains(result.err, "v[0]") || fs::exists(scratch / "made") || fs::exists("made"));

  EXPECT_TRUE(contains(run_text("", {"more/near.h"}).err, "more/near.h is no source file"));
  EXPECT_TRUE(contains(run_text("", {"-l", "z; touch made"}).err, "is not the name of a library"));
  EXPECT_TRUE(contains(run_text("", {"--follow", "3"}).err, "is not a block and a thread"));
}

TEST_F(RunCommand, RunsAFileThatNotepadSavedAsUtf16) {
  const Finished result =
      run_text(as_utf16("#include <cstdio>\r\nint main() { printf(\"ñ\"); }"), {"--no-check"});
  EXPECT_EQ(result.out, "ñ") << result.err;
}

TEST_F(RunCommand, ExitsWithOneAfterAFaultHoweverTheProgramEnds) {
  if (mylab_uses_gpu()) GTEST_SKIP() << "a GPU names no faults";
  const std::string racy =
      "#include <unistd.h>\n__global__ void k(int* p) { p[0] = threadIdx.x; }\n"
      "int main() { int* sum; cudaMalloc(&sum, 8); k<<<1, 2>>>(sum); cudaDeviceSynchronize(); "
      "_exit(0); }";
  const Finished result = run_text(racy);
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, name + ":2: thread 1 writes sum[0]\n      __global__ void k"));
  EXPECT_EQ(run_text(racy, {"--no-check"}).status, 0);
}

TEST_F(RunCommand, SaysOnceWhatEachTimeIsAndThatUnawaitedOutputIsLost) {
  if (mylab_uses_gpu()) GTEST_SKIP() << "these are notes of the CPU back end";
  const Finished result = run_text(
      "#include <cstdio>\n#include <ctime>\n__global__ void k(bool prints) { if (prints) "
      "printf(\"late\"); }\n"
      "int main() { cudaEvent_t a, b; cudaEventCreate(&a); cudaEventCreate(&b); float ms;\n"
      "for (int i = 0; i < 2; ++i) { clock(); cudaEventRecord(a); k<<<1, 1>>>(false); "
      "cudaEventRecord(b);\n"
      "cudaEventSynchronize(b); clock(); cudaEventElapsedTime(&ms, a, b); "
      "cudaEventElapsedTime(&ms, b, b); }\n"
      "k<<<1, 1>>>(true); }");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "");
  for (const char* note : {"gives an estimate for an H100", "measured on this machine's CPU",
                           "says nothing of a GPU"}) {
    EXPECT_TRUE(contains(result.err, note));
    EXPECT_EQ(result.err.find(note), result.err.rfind(note));
  }
  EXPECT_TRUE(contains(result.err, "the kernel's printed output is lost"));
}

TEST_F(RunCommand, NamesTheLineWhereHostCodeGoesAstray) {
  if (mylab_uses_gpu()) GTEST_SKIP() << "a GPU names no faults";
  const std::string astray =
      "int f(int n) { if (n > 5) return n; }\n"
      "int main(int n, char** v) { return n == 1 ? f(n) : *(volatile char*)v[n]; }";
  EXPECT_TRUE(
      contains(run_text(astray, {"--no-check"}).err, name + ":1: function without a return"));
  const Finished crash = run_text(astray, {"--no-check", "--", "x"});
  EXPECT_TRUE(contains(crash.err, name + ":2: the host code crashed here"));
  EXPECT_EQ(crash.status, 139);
}

TEST_F(RunCommand, ExplainsAFileThatItCannotUse) {
  EXPECT_TRUE(contains(run_mylab({"run", scratch / "absent.cu"}).err, "absent.cu"));
  EXPECT_TRUE(contains(run_text("", {"-I", "absent"}).err, "no such folder"));
  EXPECT_TRUE(contains(run_text("int f();", {"--no-check"}).err, "has no main()"));
  const std::string unlinked = run_text("int f();\nint main() { f(); }").err;
  EXPECT_FALSE(contains(unlinked, "has no main()"));
  // Newer linkers put an offset after the line.
  const std::string without_offset =
      std::regex_replace(unlinked, std::regex(R"(\(\.text\S*\):)"), "");
  EXPECT_TRUE(mylab_uses_gpu() || contains(without_offset, name + ":2: undefined reference"))
      << unlinked;
  const Finished typo = run_text("\nint main() { cudaMemCpy(); }");
  EXPECT_EQ(typo.status, 2);
  EXPECT_TRUE(contains(typo.err, name + "(2)"));
}

}  // namespace
}  // namespace toy::test
