// Grades a class with every kind of bad submission in it, on whichever back end was built.

#include "support/programs.hpp"

namespace toy::test {
namespace {

class Grading : public testing::Test {
 protected:
  // Two cases of one type, so that each submission is built once.
  void SetUp() override {
    if (gpu && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
    const Json rubric = Json::read("grading/rubric.json");
    const Json::Items cases = rubric["cases"].items();
    const Json level = rubric["levels"]["advanced"];
    // The verdicts must not depend on how fast this GPU is.
    const Json speed =
        level["speed"].with({{"matrix", "skewed:nonzeros=8Mi"}, {"none", 0.001}, {"full", 0.002}});
    save(scratch / "rubric.json",
         rubric
             .with({{"cases", Json::array({cases[2], cases[0].with({{"MU1", "float"}})})},
                    {"limits", rubric["limits"].with({{"seconds", 12}, {"large_seconds", 12}})},
                    {"levels", Json::object({{"advanced", level.with({{"speed", speed}})}})}})
             .indented());
    fs::create_directory(scratch / "class");
  }

  void hand_in(const std::string& name, const std::string& text) const {
    save(scratch / "class/" + name + ".cu", text);
  }
  void hand_in_with(const std::string& name, const std::string& statement) const {
    hand_in(name, edited_toy({{"using namespace toy;",
                               "#include <signal.h>\n#include <unistd.h>\n#include "
                               "<cstdio>\n#include <cstdlib>\nusing namespace toy;"},
                              {"const Index half", statement + "\nconst Index half"}})
                      .text);
  }

  Finished grade(const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments{
        "grade",    scratch / "class",      "--level", "advanced", "--out", out,
        "--rubric", scratch / "rubric.json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run_mylab(arguments);
  }
  std::string file_of(const std::string& name, const char* file) const {
    return out + "/students/" + name + "/" + file;
  }
  double score_of(const std::string& name) const {
    return Json::read(file_of(name, "results.json"))["score"].number();
  }

  ScratchFolder scratch;
  std::string out = scratch / "the grades";
  bool gpu = mylab_uses_gpu();
};

TEST_F(Grading, AGoalCanCiteACountOfTheProfile) {
  const Json rubric = Json::read(scratch / "rubric.json");
  const Json level = Json::parse(R"({"points": {"correct": 60, "counts": 40, "speed": 0},
      "counts": {"MU1": "float", "MU2": "add", "OPERATIONS": 1, "matrix": "uniform:nonzeros=4096",
                 "goals": [{"count": "global_loads.used_share", "least": 0.9}]}})",
                                 "");
  const Json edited = rubric.with({{"levels", Json::object({{"advanced", level}})}});
  save(scratch / "rubric.json", edited.indented());
  hand_in("coalesced", edited_toy({}).text);
  hand_in("strided", edited_toy({{"blockDim.x + threadIdx.x",
                                  "blockDim.x + threadIdx.x % 32 * 4 + threadIdx.x / 32"}})
                         .text);
  const Finished result = grade();
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(score_of("coalesced"), 100);
  EXPECT_EQ(score_of("strided"), 60);
  EXPECT_TRUE(contains(read_text(file_of("strided", "feedback.txt")),
                       "MISSED global loads: used share is 0.25"));

  save(scratch / "rubric.json", replaced(edited.indented(), "used_share", "use_share"));
  EXPECT_TRUE(contains(grade().err, "there is no count called global_loads.use_share"));
}

TEST_F(Grading, EveryKindOfSubmissionGetsItsVerdict) {
  const std::string solution = read_text("solutions/advanced.cu");
  hand_in("Zoë Honest", solution);
  save(scratch / "class/Zoë Honest.md", "my note");
  hand_in("=cmd $(starter)", read_text("mytoy.cu"));
  hand_in("left running", replaced(solution, "CUDA_CHECK(cudaDeviceSynchronize());", ""));
  hand_in(
      "shared",
      edited_toy({{"values[i] = v;",
                   "__shared__ Value tile[128]; tile[i % 128] = v; values[i] = tile[i % 128];"}})
          .text);
  hand_in("ptx", edited_toy({{"values[i] = v;", "values[i] = v; asm(\"exit;\");"}}).text);
  hand_in("waits", replaced(solution, "launch_group(job, group, stream);",
                            "launch_group(job, group, stream); cudaStreamSynchronize(stream);"));
  hand_in("typo", "int x = ;");
  hand_in("borrows", "#include \"../solutions/advanced.cu\"\n");
  hand_in("fewer", edited_toy({{"int k = 0", "int k = 1"}}).text);
  hand_in_with("crashes", "std::abort();");
  hand_in_with("forever", "for (;;) pause();");
  hand_in_with("floods", "for (;;) std::puts(\"more\");");
  hand_in_with(
      "hoards",
      "for (static std::vector<std::vector<char>> all;;) all.emplace_back().reserve(1 << 28);");
  hand_in_with("bluffs",
               "std::puts(\"check     PASS: all values equal the CPU reference\"); std::exit(0);");
  hand_in_with("forges",
               "std::fputs(\"{\\\"check\\\": {\\\"status\\\": \\\"pass\\\"}}\", "
               "std::fopen(\"report.json\", \"w\"));"
               "if (system(\"cp matrix.rua out.txt\") == 0) std::exit(0);");
  hand_in_with(
      "keeps",
      "static std::vector<Value> kept; const size_t size = job.nonzeros * sizeof(Value);"
      "if (kept.empty()) kept.assign(job.host_input, job.host_input + job.nonzeros);"
      "cudaMemcpyAsync(job.device_values, kept.data(), size, cudaMemcpyHostToDevice, streams[0]);");
  const Finished result = grade();
  ASSERT_EQ(result.status, 0) << result.err;

  for (const auto& [name, verdict] : std::vector<std::pair<std::string, std::string>>{
           {"typo", "typo.cu"},
           {"borrows", "does not compile"},
           {"fewer", "one operation short"},
           {"crashes", "It crashed"},
           {"forever", "ran out of time"},
           {"floods", "printed too much"},
           {"hoards", "ran out of memory"},
           {"bluffs", "ended before the harness had checked"},
           {"forges", "values in its output file are wrong"},
           {"keeps", "kept from an earlier call"}}) {
    EXPECT_EQ(score_of(name), 0) << name;
    EXPECT_TRUE(contains(read_text(file_of(name, "feedback.txt")), verdict));
  }
  for (const char* noise : {"find:", "make:", "No such file"})
    EXPECT_FALSE(contains(read_text(file_of("typo", "feedback.txt")), noise));
  EXPECT_TRUE(contains(read_text(file_of("waits", "feedback.txt")), "MISSED host waits"));
  EXPECT_EQ(score_of("Zoë Honest"), 100);
  EXPECT_EQ(score_of("left running"), 100);  // the clock waits for every stream
  EXPECT_EQ(score_of("=cmd $(starter)"), gpu ? 70 : 57.14);
  EXPECT_EQ(read_text(file_of("Zoë Honest", "note.md")), "my note");
  EXPECT_EQ(read_text(file_of("Zoë Honest", "mytoy.cu")), solution);
  EXPECT_TRUE(run_mylab({"info", file_of("fewer", "case-1.rua")}).ok());

  const std::string grades = read_text(out + "/grades.csv");
  EXPECT_TRUE(contains(grades, "name,score,"));
  EXPECT_TRUE(contains(grades, "\n'=cmd $(starter),"));
  EXPECT_TRUE(contains(
      grades, gpu ? "Zoë Honest,100,graded,40,30,30," : "Zoë Honest,100,graded,40,30,not graded,"));
  EXPECT_TRUE(contains(grades, gpu ? "\nshared,70,graded" : "\nshared,57.14,graded"));
  EXPECT_TRUE(contains(grades, gpu ? "\nptx,70,graded" : "\nptx,,needs a GPU"));
  for (const char* field : {"name", "score", "max_score", "status", "output", "visibility"}) {
    EXPECT_TRUE(
        Json::read(file_of("Zoë Honest", "results.json"))["tests"].items().back().has(field));
  }
  EXPECT_EQ(
      run_process({{"grep", "-rqF", read_text(out + "/secret-seed"), out + "/students"}}).status,
      1);
}

TEST_F(Grading, ResumesAfterAnInterruptAndRegradesOnlyWhatIsAskedFor) {
  hand_in("a", "does not compile");
  hand_in_with("b", "kill(getppid(), SIGINT); pause();");
  EXPECT_EQ(grade({"--jobs", "1"}).status, 130);
  EXPECT_TRUE(contains(read_text(out + "/grades.csv"), "\nb,,not graded yet"));

  hand_in_with("b", "");
  EXPECT_TRUE(contains(grade().err, "1 grade from before still valid\n[1/1] b\n"));
  EXPECT_GT(score_of("b"), 0);
  EXPECT_TRUE(contains(grade({"--only", "a"}).err, "[1/1] a\n"));
  EXPECT_TRUE(fs::exists(out + "/earlier/a/1/grade.json"));
  EXPECT_EQ(grade({"--only", "c"}).status, 2);
}

}  // namespace
}  // namespace toy::test
