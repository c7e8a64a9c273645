// mylab's commands on the exercises' files and outputs.

#include "support/programs.hpp"

namespace toy::test {
namespace {

class ExerciseCommands : public testing::Test {
 protected:
  void SetUp() override {
    if (mylab_uses_gpu() && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
  }

  std::string output_of(const mylab::Source& source, const std::string& name) const {
    const mylab::Variant variant = cpu_builder().build(source, {{"MU1", "float"}});
    run_process({{variant.program, "0", input, scratch / name}});
    return scratch / name;
  }

  const std::string input = "uniform:columns=9,nonzeros=101";
  ScratchFolder scratch;
};

TEST_F(ExerciseCommands, CheckAndDiffReadTheirOutputs) {
  const std::string right = output_of(source_of("exercises/spmv.cu"), "right.txt");
  const std::string wrong =
      output_of(edited("exercises/spmv.cu", {{"k < end", "k < end - 1"}}), "wrong.txt");
  EXPECT_EQ(run_mylab({"check", input, right}).status, 0);
  EXPECT_EQ(run_mylab({"check", input, right, "--exercise", "reduce"}).status, 1);
  const Finished failed = run_mylab({"check", input, wrong});
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.out, "last entry missing"));
  EXPECT_EQ(run_mylab({"diff", right, right}).status, 0);
  EXPECT_EQ(run_mylab({"diff", right, wrong}).status, 1);
}

TEST_F(ExerciseCommands, ProfileCountsOneLaunch) {
  const Finished result =
      run_mylab({"profile", input, "TOY=exercises/reduce.cu", "--json", scratch / "profile.json"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(Json::read(scratch / "profile.json")["totals"]["atomics.operations"], 101);
}

TEST_F(ExerciseCommands, SweepRunsThemAndRefusesWhatOnlyTheGameHas) {
  const auto sweep = [&](const std::string& setting) {
    return run_mylab(
        {"sweep", input, "TOY=exercises/compact.cu", setting, "--out", scratch / setting});
  };
  const Finished result = sweep("MU3=32,64");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "pass"));
  EXPECT_EQ(run_mylab({"replay", scratch / "MU3=32,64", "--out", scratch / "again"}).status, 0);
  EXPECT_TRUE(contains(sweep("OPERATIONS=9").err, "compact takes no OPERATIONS"));
  EXPECT_TRUE(contains(sweep("--boundary=complete").err, "compact has no complete()"));
  EXPECT_EQ(sweep("MU5=whole").status, 1);
}

}  // namespace
}  // namespace toy::test
