// mylab's experiments from the outside, on whichever back end was built.

#include <future>

#include "mylab/experiments/record_folder.hpp"
#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle swept;
const Version as_it_is = swept.add(plain_toy);
const Version in_floats = swept.add(plain_toy, {}, {{"MU1", "float"}});
const Version wrong_at_two =
    swept.add(plain_toy, {{"values[i] = v;", "values[i] = operations == 2 ? 0 : v;"}});
const Version interrupts_at_three = swept.add(
    plain_toy,
    {{"using namespace toy;", "#include <signal.h>\n#include <unistd.h>\nusing namespace toy;"},
     {"const Index half",
      "if (job.operations == 3) { kill(getppid(), SIGINT); pause(); }\nconst Index half"}});

class Experiments : public testing::Test {
 protected:
  Finished sweep(const std::vector<std::string>& more) const {
    std::vector<std::string> arguments{
        "sweep", "uniform:nonzeros=1001", toy, "--repeat", "3", "--out", out};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return mylab(arguments);
  }
  Finished mylab(const std::vector<std::string>& words) const {
    return run_mylab(words, scratch.path(), {stand_in});
  }
  Json record() const { return Json::read(out + "/record.json"); }

  ScratchFolder scratch;
  std::string stand_in = swept.stand_in_for_make(scratch);
  std::string out = scratch / "a récord";
  std::string toy = save(scratch / "my $(toy), é.cu", as_it_is.source().text);
};

// The variant for ints goes through the real make.
TEST_F(Experiments, ASweepLeavesAFolderThatExplainsItselfAndMytoyAsItWas) {
  const std::string before = read_text("mytoy");
  const Finished result = sweep({"MU1=float,int", "OPERATIONS=1,2", "--question",
                                 "Is <b>it</b> $1$?", "--hypothesis", "Yes."});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(read_text("mytoy") == before);
  EXPECT_EQ(record()["table"].items().size(), 4U);
  EXPECT_EQ(record()["runs"].items().at(3)["report"]["settings"]["MU1"], "int");
  EXPECT_EQ(read_text(out + "/sources/1-my $(toy), é.cu"), read_text(toy));
  EXPECT_TRUE(contains(read_text(out + "/table.csv"), "\nint,2,"));
  if (!mylab_uses_gpu()) {
    // The second half starts within a sector, so each of its 15 full warps touches 5.
    EXPECT_EQ(record()["table"].items().at(1)["sectors"], 2 * (63 + 15 * 5 + 4));
  }
  EXPECT_TRUE(contains(read_text(out + "/commands.txt"),
                       "MU1=int && ./mytoy 0 2 uniform:nonzeros=1001 /dev/null"));
  EXPECT_TRUE(contains(read_text(out + "/note.md"),
                       "## Question\n\nIs \\<b\\>it\\</b\\> \\$1\\$?\n\n## Hypothesis\n\nYes."));
  EXPECT_EQ(fs::exists(out + "/chart.png"),
            run_process({{"python3", "-c", "import matplotlib"}}).ok());
}

TEST_F(Experiments, ASweepShowsTheCountsOfAProfileInASecondTableAndStoresOneTable) {
  const Finished result = sweep({"OPERATIONS=1,2"});
  ASSERT_EQ(result.status, 0) << result.err;
  std::vector<std::string> headings;
  for (const std::string& line : split(result.out, '\n')) {
    if (!starts_with(line, "OPERATIONS  ")) continue;
    EXPECT_LE(line.size(), 110U) << line;
    headings.push_back(join(split(line, ' '), " "));
  }
  if (mylab_uses_gpu()) {
    EXPECT_EQ(headings.size(), 1U) << result.out;
    return;
  }
  EXPECT_EQ(
      headings,
      (std::vector<std::string>{
          "OPERATIONS estimate_ms estimated_limit estimated_overlap launches streams blocks "
          "threads check mark",
          "OPERATIONS sectors bytes_used_% instructions active_lanes idle_warps_% occupancy_%"}));
  EXPECT_TRUE(contains(result.out, "\n\nOPERATIONS  sectors"));
  const std::string note = read_text(out + "/note.md");
  EXPECT_TRUE(contains(note, "| threads | check | mark |\n"));
  EXPECT_TRUE(contains(note, "|\n\n| OPERATIONS | sectors | bytes_used_% | instructions |"));
  EXPECT_TRUE(contains(
      read_text(out + "/table.csv"),
      ",threads,sectors,bytes_used_%,steps,active_lanes,idle_warps_%,occupancy_%,check,mark\n"));
  EXPECT_GT(record()["table"].items().at(0)["steps"].count(), 0);
}

TEST_F(Experiments, AFailedRowCostsOnlyThatRow) {
  save(toy, wrong_at_two.source().text);
  EXPECT_EQ(sweep({"OPERATIONS=1,2,3"}).status, 1);
  EXPECT_EQ(record()["table"].items().at(1),
            Json::object({{"OPERATIONS", "2"}, {"check", "failed its check"}}));
  EXPECT_EQ(record()["table"].items().at(2)["check"], "pass");
}

TEST_F(Experiments, MistakesAreNamedBeforeAnythingIsMeasured) {
  for (const auto& [setting, message] :
       std::vector<std::pair<std::string, std::string>>{{"MU3=32,100", "multiple of 32"},
                                                        {"mu3=32", "is not a setting"},
                                                        {"MU4=$(shell true)", "is not valid"},
                                                        {"OPERATIONS=1,024", "whole numbers"},
                                                        {"missing.rua", "no such file"},
                                                        {"--jobs=2", "needs a --launcher"}}) {
    const Finished result = sweep({setting});
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, message));
    EXPECT_FALSE(fs::exists(out));
  }
}

TEST_F(Experiments, TooManyRunsAreRefusedBeforeAnyIsListed) {
  std::vector<std::string> counts;
  for (int count = 1; count <= 1000; ++count) counts.push_back(std::to_string(count));
  const std::string list = join(counts, ",");
  const Finished result = sweep({"OPERATIONS=" + list, "MU4=" + list, "UNROLL=" + list});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(contains(result.err, "1,000,000,000 runs, and the limit is 10,000"));
}

TEST_F(Experiments, SweepsAtOnceEachKeepARecord) {
  // No sweep gets past its first run until all have chosen their folders.
  const std::string meet =
      save_script(scratch / "meet",
                  "echo >>met; until [ $(wc -l <met) -ge 3 ]; do sleep 0.1; done; exec \"$@\"");
  const auto sweep_of = [&](const std::string& input) {
    return mylab({"sweep", input, toy, "--launcher", shell_text({meet})});
  };
  std::vector<std::future<Finished>> sweeps;
  for (const char* input : {"uniform:nonzeros=1k", "banded:nonzeros=1k", "skewed:nonzeros=9k"})
    sweeps.push_back(std::async(std::launch::async, sweep_of, input));
  for (auto& one : sweeps) EXPECT_EQ(one.get().status, 0);
  std::set<std::string> inputs;
  for (const char* name : {"runs/sweep-1", "runs/sweep-2", "runs/sweep-3"})
    inputs.insert(Json::read(scratch / name + "/record.json")["plan"]["words"].texts().at(0));
  EXPECT_EQ(inputs.size(), 3U);
}

TEST_F(Experiments, AnyFileNameIsReplayedAndPrintedAsItMustBeTyped) {
  fs::copy_file("sparsematrices/fewlong.rua", scratch / "-a\xF1o\\x41.rua");
  fs::copy_file(toy, scratch / "-a\xF1o.cu");
  const Finished first = mylab({"sweep", "--out", "first", "--", "-a\xF1o\\x41.rua", "-a\xF1o.cu"});
  ASSERT_EQ(first.status, 0) << first.err;
  const Finished again = mylab({"replay", "first", "--out", "again"});
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_TRUE(contains(read_text(scratch / "again/commands.txt"),
                       "./mytoy 0 4 './-a\xF1o\\x41.rua' /dev/null"));
}

TEST_F(Experiments, AReplayUsesTheRecordedSourceAndOverwritesNothing) {
  ASSERT_EQ(sweep({"OPERATIONS=1,2"}).status, 0);
  const Json first = record();
  EXPECT_TRUE(contains(sweep({}).err, "never overwritten"));
  save(toy, "this no longer compiles");
  const Finished again = mylab({"replay", out, "--out", scratch / "again"});
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_TRUE(contains(again.out, "old launches  new launches"));
  EXPECT_EQ(record(), first);

  fs::rename(fs::path(out) / "sources", fs::path(out) / "../sources");
  EXPECT_EQ(mylab({"replay", out, "--out", scratch / "shared"}).status, 0);
}

TEST_F(Experiments, AnInterruptKeepsTheFinishedRows) {
  save(toy, interrupts_at_three.source().text);
  EXPECT_EQ(sweep({"OPERATIONS=1,2,3,4"}).status, 130);
  EXPECT_EQ(record()["status"], "interrupted");
  EXPECT_EQ(record()["table"].items().size(), 2U);
}

TEST_F(Experiments, RunsGoThroughTheLauncherWhoseFailureIsNotARows) {
  const std::string launcher =
      save(scratch / "a launcher", "echo banner; echo >>\"$0.log\"; exec \"$@\"\n");
  EXPECT_TRUE(
      contains(sweep({"--launcher", "false"}).err, "the launcher false did not run the job"));
  EXPECT_EQ(
      sweep({"OPERATIONS=1,2,3", "--launcher", shell_text({"sh", launcher}), "--jobs", "2"}).status,
      0);
  // The probe, three runs, and without a GPU their profiles.
  EXPECT_EQ(read_text(launcher + ".log").size(), mylab_uses_gpu() ? 4U : 7U);
}

TEST_F(Experiments, GiveTimesOnAGpuAndLabelledEstimatesWithout) {
  const bool gpu = mylab_uses_gpu();
  if (gpu && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
  const bool draws = run_process({{"python3", "-c", "import matplotlib"}}).ok();
  const std::string input = "uniform:nonzeros=1001";
  for (std::vector<std::string> arguments : std::vector<std::vector<std::string>>{
           {"compare", input, toy, "--a", "OPERATIONS=4", "--b", "OPERATIONS=4000", "--rounds",
            "3"},
           {"roofline", toy, "OPERATIONS=1", gpu ? "MU1=double" : input},
           {"tune", input, "MU5=whole", "OPERATIONS=4", "MU3=64", "UNROLL=1"},
           {"timeline", input, toy}}) {
    const fs::path folder = scratch / arguments[0];
    arguments.insert(arguments.end(), {"--out", folder, "--arch", "t4"});
    const Finished result = mylab(arguments);
    if (contains(result.out + result.err, "needs CUPTI")) continue;
    EXPECT_EQ(result.status, 0) << result.err;
    const std::string table = read_text(folder / "table.csv");
    EXPECT_EQ(holds(table, "median_ms"), gpu) << table;
    EXPECT_EQ(holds(table, "estimate_ms"), !gpu) << table;
    EXPECT_EQ(holds(read_text(folder / "note.md"), "estimates for a T4 (not validated)"), !gpu);
    EXPECT_EQ(fs::exists(folder / "chart.png"), draws) << result.err;
  }
  EXPECT_EQ(Json::read(scratch / "compare/record.json")["summary"]["verdict"], "slower");
}

TEST_F(Experiments, CompareTakesTwoProgramsAndGivesNoVerdictOnAWrongOne) {
  const auto program = [&](const std::string& name, const std::string& kernel) {
    return save(
        scratch / name,
        "#include <cstdlib>\n__global__ void k(float* p, int n) { " + kernel +
            " }\nint main(int, char** v) { float* p; cudaMalloc(&p, 4); cudaMemset(p, 0, 4);\n"
            "k<<<64, 256>>>(p, atoi(v[1])); }");
  };
  const std::string a = program("a.cu", "if (threadIdx.x < n) atomicAdd(p, 1);");
  const std::string b = program("b.cu", "if (threadIdx.x < n) *p += 1;");
  const Finished same = mylab({"compare", "--a", a, "--b", a, "--out", out, "--", "256"});
  EXPECT_EQ(same.status, 0) << same.err;
  EXPECT_TRUE(contains(same.out, "Verdict: undecided"));
  EXPECT_NEAR(record()["table"].items().at(0)["estimate_ms"].number(), 64 * 256 * 1.763e-6, 0.004);
  EXPECT_EQ(mylab::load_record(out).runs.size(), 2U);

  const Finished racy = mylab({"compare", "--a", a, "--b", b, "--", "1"});
  EXPECT_EQ(racy.status, 1);
  EXPECT_TRUE(contains(racy.out, "has a fault\n\nNo verdict"));
  EXPECT_TRUE(contains(mylab({"compare", "--a", a, "--b", toy}).err, "a.cu has its own main()"));
}

}  // namespace
}  // namespace toy::test
