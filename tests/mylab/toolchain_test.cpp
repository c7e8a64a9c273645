#include "mylab/build/toolchain.hpp"

#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

std::string diagnosis_after(const std::function<void(Toolchain&)>& change) {
  Toolchain tools{{{"A card", "sm_75"}}, 0,        "", 13000,    13000,
                  {"sm_75", "sm_90"},    "g++ 12", "", {"sm_75"}};
  change(tools);
  std::string text;
  for (const Diagnosis& part : diagnose(tools))
    text += part.state + (part.fix.empty() ? "\n" : ". Fix: " + part.fix + "\n");
  return text;
}

TEST(Toolchain, EachMismatchGetsItsFix) {
  using Change = std::function<void(Toolchain&)>;
  EXPECT_FALSE(contains(diagnosis_after([](Toolchain&) {}), "Fix"));
  for (const auto& [change, fix] : std::vector<std::pair<Change, std::string>>{
           {[](Toolchain& t) { t.driver_cuda = 12040; }, "use a toolkit of CUDA 12"},
           {[](Toolchain& t) { t.gpus[0].architecture = "sm_61"; }, "Use CUDA 12"},
           {[](Toolchain& t) { t.gpus[0].architecture = "sm_120"; }, "newer toolkit"},
           {[](Toolchain& t) { t.built_for = {"sm_90"}; }, "make CUDA_ARCH=sm_75"},
           {[](Toolchain& t) { t.host_compiler_trouble = "unsupported"; }, "make CXX="},
           {[](Toolchain& t) { t.toolkit_cuda = 0; }, "Install the CUDA toolkit"},
           {[](Toolchain& t) { t.device = 1; }, "there is no device 1"},
           {[](Toolchain& t) { t.gpus.clear(); }, "for WSL, in Windows"}}) {
    EXPECT_TRUE(contains(diagnosis_after(change), fix));
  }
}

TEST(Toolchain, OnlyTheChosenCardIsJudged) {
  const std::string text = diagnosis_after([](Toolchain& t) {
    t.gpus.push_back({"Old", "sm_61"});
  });
  EXPECT_TRUE(contains(text, "A card (sm_75), for up to CUDA 13.0\n--device 1 is Old (sm_61)"));
  EXPECT_FALSE(contains(text, "Fix"));
}

}  // namespace
}  // namespace toy::test
