// The translator, on text. That its output compiles and runs is tested in programs_test.cpp.
#include "emulator/translate/translate.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "support/checks.hpp"

namespace toy::test {
namespace {

using emulator::translate::Refusal;
using emulator::translate::Tokens;

const std::string own_file = "# 1 \"a.cu\"\n";

std::string packed(const std::string& text) { return replaced(replaced(text, " ", ""), "\n", ""); }

std::string translation_of(const std::string& code) {
  try {
    return packed(emulator::translate::translated(own_file + code).substr(own_file.size()));
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
}

TEST(Translator, FindsWhereAKernelsNameStarts) {
  for (const std::string kernel :
       {"k", "::k", "a::b<c<d>, (1 > 2)>", "(*k)", "t[i]->k", "choose(n)", "T::template k<int>"}) {
    for (const std::string before : {"if (x) ", "else ", "; ", "return ", "case 1: "})
      EXPECT_EQ(translation_of(format("{}{}<<<1, 2>>>(f(x));", before, kernel)),
                packed(format("{}(::emulator::configure(1, 2), {}(f(x)));", before, kernel)));
  }
}

TEST(Translator, FindsWhereTheChevronsEnd) {
  EXPECT_EQ(translation_of("k << < n >> 1, size<a<b>>> >> (x);"),
            packed("(::emulator::configure(n >> 1, size<a<b>>), k(x));"));
  EXPECT_TRUE(contains(translation_of("\nk<<<1, 2>>(x);"), "a.cu:2: error: a launch is written"));
}

TEST(Translator, ExplainsALaunchThatCannotBeOne) {
  EXPECT_TRUE(contains(translation_of("void k(); k<<<1, 1>>>();"), "declare it __global__"));
  EXPECT_TRUE(contains(translation_of("k<<<f(1, 2)>>>(a, b);"), "needs two sizes"));
}

TEST(Translator, LeavesOtherCodeAlone) {
  for (const std::string code :
       {"f(\"k<<<1, 1>>>() __shared__\", '\"', 1'000);", "R\"x(\")\" k<<<1, 1>>>() )x\";",
        "friend S& operator<< <>(S&, a<b<c<d>>>());",
        "__attribute__((__noinline__)) void f() { asm(\"nop\"); static int n = (int)x; }",
        "# 1 \"/usr/include/x.h\" 1 3\n__shared__ int k<<<;\n"})
    EXPECT_EQ(translation_of(code), packed(code));
}

TEST(Translator, MovesNoLine) {
  const std::string code = own_file +
                           "__global__ void\nk(int n) {\n#pragma unroll 4\n__shared__ int "
                           "a,\nb;\n}\nvoid f() {\nns::\nk\n<<<1,\n2>>>\n(3);\n}\n";
  const std::string result = emulator::translate::translated(code);
  EXPECT_EQ(std::count(result.begin(), result.end(), '\n'),
            std::count(code.begin(), code.end(), '\n'));
  EXPECT_FALSE(contains(result, "unroll"));
}

TEST(Translator, FindsEachNameInADeclaration) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> declarations{
      {"__shared__ float a[4][n + 1], *b, c;", {"a", "b", "c"}},
      {"volatile __shared__ typename P<int, 2>::type a[f(1, 2)];", {"a"}},
      {"__shared__ alignas(16) union { int x, y; } a;", {"a"}},
      {"extern float __shared__ a[];", {"a"}},
      {"__device__ float (*a)(float x, int y) = f<1, 2>, b{1};", {"a", "b"}},
      {"__device__ __constant__ S a(1, 2);", {"a"}},
      {"__device__ S f(T x); __device__ S operator,(S a, S b);", {}}};
  for (const auto& [code, names] : declarations) {
    const std::string result = translation_of(code);
    for (const std::string name : {"a", "b", "c", "f", "n", "x", "y"})
      EXPECT_EQ(result.find('&' + name + '=') != result.npos,
                std::count(names.begin(), names.end(), name) > 0)
          << name << " in " << code;
  }
}

TEST(Translator, CapturesReferencesAsReferences) {
  EXPECT_TRUE(
      contains(translation_of("__global__ void k(const P<a, b>& r, int n = x & y) {}"), "[=,&r]"));
}

TEST(Translator, ClampsCastsButNotParameters) {
  EXPECT_TRUE(contains(translation_of("__device__ void f() { g((unsigned char)x); }"),
                       "(unsignedchar)(::emulator::Clamped<unsignedchar>)x"));
  EXPECT_FALSE(contains(
      translation_of("__device__ void f() { n = sizeof(int) * 2; int (*g)(int); [](int) {}; }"),
      "Clamped"));
}

TEST(Translator, TestsAVectorsAddressOnlyWhereItIsFollowed) {
  for (const std::string use : {"*(float4*)p", "*((const int4*)p + 1)", "((double2*)p)[i]",
                                "reinterpret_cast<uint4*>(p)[i]"})
    EXPECT_TRUE(
        contains(translation_of("__device__ void f() { v = " + use + "; }"), "VectorAddress"));
  for (const std::string use : {"(float4*)p", "&((float4*)p)[i]", "g((float4*)p)[i]",
                                "reinterpret_cast<float4*>(p)", "*(float3*)p"})
    EXPECT_FALSE(
        contains(translation_of("__device__ void f() { v = " + use + "; }"), "VectorAddress"));
}

TEST(Translator, LetsOnlyEmptyLoopsIdle) {
  for (const std::string loop : {"while (*p == 0);", "while (!p[1]) {}", "do {} while (a >= b);"})
    EXPECT_TRUE(contains(translation_of("__device__ void f() {" + loop + '}'), "idle"));
  for (const std::string loop : {"while (*p++);", "do { x; } while (a);", "do x; while (a);",
                                 "while (a) b;", "while (step());"})
    EXPECT_FALSE(contains(translation_of("__device__ void f() {" + loop + '}'), "idle"));
}

TEST(Translator, GivesEachSideItsOwnCode) {
  const auto program = [](const std::string& side) {
    return own_file + "__device__ int d() { " + side +
           " }\nstruct S {\n__host__ __device__ int b() const { " + side + " }\n};\nint h() { " +
           side + " }\n";
  };
  const std::string merged = emulator::translate::with_host_code(program("GPU"), program("CPU"));
  const Tokens tokens(merged);
  EXPECT_EQ(packed(tokens.joined(0, tokens.size())),
            packed("__device__ int d() { GPU } struct S { __host__ __device__ int b() const { if "
                   "(::emulator::is_on_device()) { GPU } else { CPU } } }; int h() { CPU }"));
}

TEST(Translator, RefusesOnlyWhatTheCompilerLacks) {
  const std::string code = own_file + "int half, tex2D;\ncudaArray_t a; cudaMemCpy();";
  const Tokens tokens(code);
  using emulator::translate::refuse_missing_parts;
  EXPECT_THROW(refuse_missing_parts(tokens, "error: 'cudaArray_t' does not name a type"), Refusal);
  EXPECT_NO_THROW(refuse_missing_parts(tokens,
                                       "error: expected ';' before 'half'\nerror: 'cudaMemCpy' was "
                                       "not declared; did you mean 'tex2D'?"));
  EXPECT_TRUE(contains(translation_of("__global__ void k() { k<<<1, 1>>>(); }"), "needs a GPU"));
}

}  // namespace
}  // namespace toy::test
