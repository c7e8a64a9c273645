// The experiments' logic, on runs that were recorded on a GPU. The records in tests/lab/recorded
// are in format 1 and must never be rewritten: they also show that stored records still open.
#include "lab/experiments/record.hpp"
#include "lab/experiments/runs.hpp"
#include "lab/table.hpp"
#include "lab/toolchain.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace lab;

Json recorded(const std::string& experiment) {
  return load_record("tests/lab/recorded/" + experiment);
}

std::string said_about(Json record) {
  analyse(record);
  return record["findings"].dump() + record["warnings"].dump() + record["table"].dump();
}

void slow_down(Json& run, double factor) {
  Json& times = run["report"]["kernels"];
  times["median_ms"] = times["median_ms"].get<double>() * factor;
  for (const char* rate : {"gflops", "gbs"}) times[rate] = times[rate].get<double>() / factor;
}

TEST(Analysis, EveryStoredRecordOpensAndGivesItsNoteAgain) {
  for (const char* experiment : {"sweep", "compare", "roofline", "tune", "timeline", "device"}) {
    const Json stored = recorded(experiment);
    Json again = stored;
    analyse(again);
    ASSERT_EQ(again["table"].size(), stored["table"].size());
    for (std::size_t row = 0; row < stored["table"].size(); ++row) {
      for (const auto& cell : stored["table"][row].items()) {
        EXPECT_EQ(cell_text(again["table"][row][cell.key()]), cell_text(cell.value()));
      }
    }
    EXPECT_EQ(to_json(plan_from(stored["plan"])), stored["plan"]);
    for (const char* part :
         {"## Question", "## Hypothesis", "## Controlled setup", "## Measurement", "## Observation",
          "## Interpretation", "NVIDIA H100", "Device memory: "}) {
      EXPECT_TRUE(contains(note_text(again), part));
    }
  }
}

TEST(Analysis, SweepMarksTheBestRowAndNeverAFailedOne) {
  Json record = recorded("sweep");
  EXPECT_TRUE(contains(said_about(record), "Best: MU5=whole"));
  Json& fastest = record["runs"][2];
  add_outcome(fastest, {Finished::How::exited, 1, "FAIL", ""}, fastest["report"]);
  EXPECT_TRUE(contains(said_about(record), "Best: MU5=graph"));
  EXPECT_FALSE(contains(fastest.dump(), "samples_ms"));
}

TEST(Analysis, CompareGivesAVerdictOnlyForCheckedRunsAndWarnsOfASecondChange) {
  const auto with_b = [](const std::function<void(Json&)>& change) {
    Json record = recorded("compare");
    for (Json& run : record["runs"]) {
      if (run["role"] == "B") change(run);
    }
    return said_about(record);
  };
  EXPECT_TRUE(contains(with_b([](Json& run) { slow_down(run, 1.5); }), "B is slower"));
  EXPECT_TRUE(contains(with_b([](Json& run) { slow_down(run, 0.5); }), "B is faster"));
  EXPECT_TRUE(contains(with_b([](Json& run) { slow_down(run, run["round"] < 4 ? 2 : 0.5); }),
                       "no difference shown"));
  EXPECT_TRUE(contains(
      with_b([](Json& run) { run["failure"] = run["round"] == 3 ? "failed its check" : ""; }),
      "No verdict"));
  EXPECT_FALSE(contains(with_b([](Json&) {}), "more than one thing"));
  EXPECT_TRUE(contains(with_b([](Json& run) { run["report"]["settings"]["MU1"] = "int"; }),
                       "more than one thing differs"));
}

TEST(Analysis, RooflineFlagsAndExplainsAPointAboveARoof) {
  Json record = recorded("roofline");
  EXPECT_FALSE(contains(said_about(record), "above the roof"));
  slow_down(record["runs"].back(), 0.5);
  slow_down(record["runs"][1], 0.5);
  record["runs"][1]["report"]["bytes_moved"] = 1e6;
  EXPECT_TRUE(
      contains(said_about(record),
               "OPERATIONS=1024 is above the roof: the kernel cannot have done every operation"));
  EXPECT_TRUE(
      contains(said_about(record), "OPERATIONS=1 is above the roof: the data is small beside L2"));
}

TEST(Analysis, TuneBelievesADifferenceOnlyWhenFreshRunsConfirmIt) {
  Json record = recorded("tune");
  EXPECT_TRUE(contains(said_about(record), "the input makes no difference: MU3=64 UNROLL=64"));
  EXPECT_TRUE(contains(said_about(record), "#define MU3 64\\n#define UNROLL 64"));

  // The small input now wants blocks of 64 very much, and the large one somewhat prefers 256.
  const auto is_large = [](const Json& run) {
    return run["setup"]["INPUT"] == "uniform:nonzeros=32M";
  };
  for (Json& run : record["runs"]) {
    if (run["role"] == "search" && run["setup"]["MU3"] != (is_large(run) ? "256" : "64"))
      slow_down(run, is_large(run) ? 1.2 : 2);
  }
  EXPECT_TRUE(contains(said_about(record), "no difference that fresh runs confirm"));
  for (Json& run : record["runs"]) {
    if (run["role"] != "search" && is_large(run) && run["setup"]["MU3"] == "64")
      slow_down(run, 1.2);
  }
  EXPECT_TRUE(contains(said_about(record), "the input matters"));
}

TEST(Analysis, ASharedGpuIsWarnedOf) {
  Json record = recorded("sweep");
  record["runs"][0]["report"]["doubts"] = {"another process was using this GPU"};
  EXPECT_TRUE(contains(said_about(record), "another process"));
}

TEST(Tables, UsersTextStaysText) {
  EXPECT_EQ(csv_table(Json::array({{{"name", "=1+1"}, {"n", -2}}, {{"name", " @a,\"b\""}}})),
            "name,n\n'=1+1,-2\n\"' @a,\"\"b\"\"\",\n");
  EXPECT_EQ(markdown_text("<b>|\n# [x](y)"), "\\<b\\>\\| \\# \\[x\\](y)");
}

TEST(Toolchain, EachMismatchGetsItsFix) {
  const auto fixes_after = [](const std::function<void(Toolchain&)>& change) {
    Toolchain tools{"A card", "sm_75", "", 1300, 1300, {"sm_75", "sm_90"}, "g++ 12", "", {"sm_75"}};
    change(tools);
    std::string fixes;
    for (const Diagnosis& part : diagnose(tools)) fixes += part.fix;
    return fixes;
  };
  EXPECT_EQ(fixes_after([](Toolchain&) {}), "");
  EXPECT_TRUE(contains(fixes_after([](Toolchain& t) { t.driver_cuda = 1204; }),
                       "use a toolkit of CUDA 12"));
  EXPECT_TRUE(contains(fixes_after([](Toolchain& t) { t.architecture = "sm_61"; }), "Use CUDA 12"));
  EXPECT_TRUE(
      contains(fixes_after([](Toolchain& t) { t.architecture = "sm_120"; }), "newer toolkit"));
  EXPECT_TRUE(
      contains(fixes_after([](Toolchain& t) { t.built_for = {"sm_90"}; }), "make CUDA_ARCH=sm_75"));
  EXPECT_TRUE(contains(fixes_after([](Toolchain& t) { t.host_compiler_trouble = "unsupported"; }),
                       "make CXX="));
  EXPECT_TRUE(
      contains(fixes_after([](Toolchain& t) { t.toolkit_cuda = 0; }), "Install the CUDA toolkit"));
  EXPECT_TRUE(contains(fixes_after([](Toolchain& t) { t.gpu = ""; }), "install its driver"));
}

}  // namespace
}  // namespace toy::test
