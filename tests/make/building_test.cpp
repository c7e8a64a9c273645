#include <future>

#include "make/checkout.hpp"

namespace toy::test {
namespace {

class Building : public Checkout {
 protected:
  void SetUp() override { cpu_builder(); }

  Finished make_mytoy(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"mytoy", "BACKEND=cpu"});
    return make(words);
  }
  std::string first_line() const {
    const std::string out = run_process({{root / "mytoy", "0", "1", "uniform", "/dev/null"}}).out;
    return out.substr(0, out.find('\n'));
  }
  // The switch that puts a script in the linker's place.
  std::string linker(const std::string& commands) const {
    save_script(root / "ld", commands);
    return "LDFLAGS=-B./";
  }
};

TEST_F(Building, AnInvalidSwitchStopsItWithTheChoices) {
  for (const auto& [setting, message] :
       std::vector<std::pair<std::string, std::string>>{{"MU1=half", "double or float or int"},
                                                        {"MU2=sub", "add or mul or div or fma"},
                                                        {"MU3=100", "multiple of 32"},
                                                        {"MU3=2048", "multiple of 32"},
                                                        {"MU3=32 64", "multiple of 32"},
                                                        {"MU4=0", "per_kernel or single"},
                                                        {"MU5=row", "column or graph or whole"},
                                                        {"UNROLL=-1", "automatic or a count"},
                                                        {"MU6=1", "is not a switch"},
                                                        {"mu3=32", "is not a switch"},
                                                        {"NVCC=", "every build needs nvcc"},
                                                        {"TOY=lost.cu", "there is no such file"}}) {
    const Finished result = make_mytoy({setting});
    EXPECT_FALSE(result.ok());
    EXPECT_TRUE(contains(result.err, message));
  }
  EXPECT_TRUE(contains(cpu_builder().build(edited_toy({{"MU2 add", "MU2 sub"}}), {}).log,
                       "MU2 must be add, mul, div or fma"));
}

TEST_F(Building, AFileInUtf16IsNamedInPlaceOfTheCompilersErrors) {
  save(root / "mytoy.cu", as_utf16(read_text(root / "mytoy.cu")));
  const Finished result = make_mytoy({"STEPS="});
  EXPECT_TRUE(starts_with(result.err, "mytoy.cu is saved as UTF-16")) << result.err;
  EXPECT_EQ(split(result.err, '\n').size(), 2U);
}

TEST_F(Building, AFileForAnotherProgramIsNamed) {
  fs::create_symlink(fs::absolute("exercises"), root / "exercises");
  for (const auto& [words, message] : std::map<std::vector<std::string>, std::string>{
           {{"mytoy", "TOY=exercises/spmv.cu"}, "is a file for spmv: use make spmv"},
           {{"reduce", "TOY=exercises/spmv.cu"}, "is no file for reduce"},
           {{"reduce", "spmv"}, "by itself"},
           {{"spmv", "MU4=8"}, "exercises/spmv.cu does not use MU4"}})
    EXPECT_TRUE(contains(make(words, {"BACKEND=cpu"}).err, message));
}

TEST_F(Building, AChangedSwitchOrFileRebuildsAndNothingElseDoes) {
  const std::string toy = save(root / "-my toy é.cu", read_text(root / "mytoy.cu"));
  const auto steps_for = [&](const std::string& type) {
    const Finished result = make_mytoy({"TOY=-my toy é.cu", "MU1=" + type});
    EXPECT_TRUE(contains(first_line(), type)) << result.err;
    return result.err;
  };
  EXPECT_EQ(steps_for("float"), "[1/2] compile ./-my toy é.cu MU1=float\n[2/2] link mytoy\n");
  EXPECT_EQ(steps_for("float"), "");
  EXPECT_TRUE(contains(steps_for("int"), "compile"));
  EXPECT_EQ(steps_for("float"), "");
  const auto earlier = fs::last_write_time(toy);
  save(toy, "// edited\n" + read_text(toy));
  fs::last_write_time(toy, earlier);
  EXPECT_TRUE(contains(steps_for("float"), "compile"));
}

TEST_F(Building, AMakeThatIsKilledWhileLinkingLeavesNoProgram) {
  const Finished killed =
      make_mytoy({linker("while [ \"$1\" != -o ]; do shift; done; : >\"$2\"; kill -9 0")});
  EXPECT_EQ(killed.how, Finished::How::signalled) << killed.err;
  EXPECT_FALSE(fs::exists(root / "mytoy"));
  EXPECT_EQ(make_mytoy().err, "[1/1] link mytoy\n");
  EXPECT_TRUE(contains(first_line(), "double add"));
}

TEST_F(Building, OverlappingMakesLeaveNoWrongSwitches) {
  // The first make links after the second has finished.
  const std::string slow =
      linker(": >linking; until [ -e go ]; do sleep 0.1; done; exec ld \"$@\"");
  auto first = std::async(std::launch::async, [&] { return make_mytoy({"MU1=float", slow}); });
  while (!fs::exists(root / "linking"))
    ASSERT_EQ(first.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_TRUE(make_mytoy({"MU1=int"}).ok());
  save(root / "go", "");
  EXPECT_TRUE(first.get().ok());
  for (const std::string type : {"int", "float"}) {
    EXPECT_TRUE(make_mytoy({"MU1=" + type}).ok());
    EXPECT_TRUE(contains(first_line(), type));
  }
}

}  // namespace
}  // namespace toy::test
