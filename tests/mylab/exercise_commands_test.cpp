// mylab's commands on the exercises' files and outputs.

#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle commanded;
const Version right_product = commanded.add("exercises/spmv.cu", {}, {{"MU1", "float"}});
const Version short_product =
    commanded.add("exercises/spmv.cu", {{"k < end", "k < end - 1"}}, {{"MU1", "float"}});
const std::array compactions{commanded.add("exercises/compact.cu", {}, {{"MU3", "32"}}),
                             commanded.add("exercises/compact.cu", {}, {{"MU3", "64"}}),
                             commanded.add("exercises/compact.cu", {}, {{"MU5", "whole"}})};

class ExerciseCommands : public testing::Test {
 protected:
  void SetUp() override {
    if (mylab_uses_gpu() && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
  }

  std::string output_of(const Version& version, const std::string& name) const {
    run_process(
        {{version.program(cpu_builder(), mylab::profiled({})), "0", input, scratch / name}});
    return scratch / name;
  }

  const std::string input = "uniform:columns=9,nonzeros=101";
  ScratchFolder scratch;
};

TEST_F(ExerciseCommands, CheckAndDiffReadTheirOutputs) {
  const std::string right = output_of(right_product, "right.txt");
  const std::string wrong = output_of(short_product, "wrong.txt");
  EXPECT_EQ(run_mylab({"check", input, right}).status, 0);
  EXPECT_EQ(run_mylab({"check", input, right, "--exercise", "reduce"}).status, 1);
  const Finished failed = run_mylab({"check", input, wrong});
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.out, "last entry missing"));
  EXPECT_EQ(run_mylab({"diff", right, right}).status, 0);
  EXPECT_EQ(run_mylab({"diff", right, wrong}).status, 1);
}

TEST_F(ExerciseCommands, ProfileCountsOneLaunch) {
  const Finished result = run_mylab({"profile", input, "TOY=exercises/reduce.cu", "--json",
                                     scratch / "profile.json", "--out", scratch / "page"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(Json::read(scratch / "profile.json")["totals"]["atomics.operations"], 101);
}

TEST_F(ExerciseCommands, SweepRunsThemAndRefusesWhatOnlyTheGameHas) {
  const std::string stand_in = commanded.stand_in_for_make(scratch);
  const std::string toy = save(scratch / "compact.cu", compactions[0].source().text);
  const auto sweep = [&](const std::string& setting) {
    return run_mylab({"sweep", input, "TOY=" + toy, setting, "--out", scratch / setting}, {},
                     {stand_in});
  };
  const Finished result = sweep("MU3=32,64");
  EXPECT_EQ(result.status, 0) << result.err;
  for (const Json& row : Json::read(scratch / "MU3=32,64/record.json")["table"].items()) {
    EXPECT_EQ(row["check"], "pass");
    EXPECT_EQ(row["threads"], std::stoi(row["MU3"].text()));
  }
  EXPECT_EQ(run_mylab({"replay", scratch / "MU3=32,64", "--out", scratch / "again"}, {}, {stand_in})
                .status,
            0);
  EXPECT_TRUE(contains(sweep("OPERATIONS=9").err, "compact takes no OPERATIONS"));
  EXPECT_TRUE(contains(sweep("--boundary=complete").err, "compact has no complete()"));
  EXPECT_TRUE(contains(sweep("MU5=whole").out, "the source ignores MU5=whole"));
}

}  // namespace
}  // namespace toy::test
