// The other files in this folder were written by the first release, and must never be rewritten.
#include <set>

#include "mylab/grading/trial.hpp"
#include "mylab/rubric/grade.hpp"
#include "support/bundle.hpp"

namespace toy::test {
namespace {

const std::string released = "tests/released/";

// Every field of `before` is in `now`, with the same kind of value.
void expect_fields(const Json& before, const Json& now, const std::string& key) {
  if (before.is_null()) return;
  ASSERT_EQ(now.is_number(), before.is_number()) << key;
  ASSERT_EQ(now.is_text(), before.is_text()) << key;
  ASSERT_EQ(now.is_array(), before.is_array()) << key;
  if (before.one_line().front() != '{') return;
  for (const auto& [name, value] : before.members()) expect_fields(value, now[name], name);
}

class ReleasedFiles : public OnBothBackends {};

TEST_P(ReleasedFiles, BuildAndGiveTheSameBytes) {
  Bundle bundle;
  std::vector<std::pair<Version, std::vector<std::string>>> runs;
  for (const std::string& line : split(read_text(released + "digests.txt"), '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    runs.emplace_back(bundle.add(released + words[0], {}, {{"MU1", words[1]}, {"MU2", words[2]}}),
                      words);
  }
  ASSERT_EQ(runs.size(), 5U);
  for (const auto& [version, words] : runs) {
    EXPECT_EQ(run(version.program(builder()), std::stoi(words[3]), words[4]).status, 0) << words[4];
    EXPECT_TRUE(contains(run_process({{"sha256sum", scratch / "out.txt"}}).out, words[5]));
  }
}

ON_BOTH_BACKENDS(ReleasedFiles);

TEST(Released, TheReportKeepsItsFieldsAndCounts) {
  const ScratchFolder scratch;
  const std::string program = cpu_builder().build(source_of(released + "starter.cu"), {}).program;
  run_process({{program, "0", "4", sample_matrix, scratch / "out", "--json", scratch / "json"}});
  const Json before = Json::read(released + "report.json");
  const Json now = Json::read(scratch / "json");
  expect_fields(before, now, "");
  for (const char* step : {"kernels", "complete"}) {
    for (const auto& [name, count] : before["counts"][step].members())
      EXPECT_EQ(now["counts"][step][name], count) << name;
  }
}

TEST(Released, AGradeOpensWhole) {
  const std::string folder = released + "grades/students/ana/";
  const mylab::Grade grade = mylab::grade_from(Json::read(folder + "grade.json"));
  EXPECT_EQ(mylab::grade_json(grade), Json::read(folder + "grade.json"));
  EXPECT_EQ(mylab::gradescope_results(grade), Json::read(folder + "results.json"));
  EXPECT_EQ(mylab::feedback_text(grade), read_text(folder + "feedback.txt"));
}

TEST(Released, TheRubricGradesALateSubmissionBesideTheStoredGrade) {
  if (mylab_uses_gpu() && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
  const ScratchFolder scratch;
  fs::copy(released + "grades", scratch / "grades", fs::copy_options::recursive);
  fs::create_directory(scratch / "class");
  fs::copy(released + "solution.cu", scratch / "class/ana.cu");
  fs::copy(released + "starter.cu", scratch / "class/bo.cu");
  std::set<mylab::Switches> all_switches;
  for (const mylab::Case& one : mylab::load_rubric(released + "rubric.json", "basic").cases)
    all_switches.insert(mylab::switches_for(one));
  Bundle bundle;
  for (const mylab::Switches& switches : all_switches) {
    for (const char* file : {"solution.cu", "starter.cu"})
      bundle.add(released + file, {}, switches);
  }
  const auto grade = [&](const std::string& only) {
    return run_mylab({"grade", scratch / "class", "--level", "basic", "--seed", "released",
                      "--only", only, "--rubric", released + "rubric.json", "--out",
                      scratch / "grades", can_contain() ? "--toolchain=build" : "--no-isolation"},
                     {}, {bundle.stand_in_for_make(scratch)});
  };
  const Finished result = grade("bo");
  ASSERT_EQ(result.status, 0) << result.err;
  const std::vector<std::string> before = split(read_text(released + "grades/grades.csv"), '\n');
  const std::vector<std::string> now = split(read_text(scratch / "grades/grades.csv"), '\n');
  ASSERT_EQ(now.size(), 3);
  EXPECT_TRUE(starts_with(now[0], before[0] + ","));
  EXPECT_TRUE(starts_with(now[1], before[1] + "graded before its file or the grader changed,"));
  EXPECT_TRUE(starts_with(now[2], "bo,50,graded,50,0,100,it is the untouched starter,")) << now[2];

  // Today's grader then grades again, and keeps what the first one gave.
  ASSERT_EQ(grade("").status, 0);
  EXPECT_TRUE(contains(read_text(scratch / "grades/grades.csv"), "\n" + before[1] + ","));
  EXPECT_EQ(read_text(scratch / "grades/earlier/ana/1/grade.json"),
            read_text(released + "grades/students/ana/grade.json"));
}

TEST(Released, ARecordOfAnInputWithALatin1NameIsReplayed) {
  if (mylab_uses_gpu() && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
  const ScratchFolder scratch;
  fs::create_directories(scratch / "old/sources");
  fs::copy(released + "record/record.json", scratch / "old");
  // The edit keeps these programs apart from any that mylab has cached for a real mytoy.cu.
  const Edits marked{{"using namespace", "/* replayed */ using namespace"}};
  Bundle bundle;
  bundle.add(released + "starter.cu", marked, {{"MU3", "64"}});
  save(scratch / "old/sources/1-mytoy.cu",
       bundle.add(released + "starter.cu", marked, {{"MU3", "256"}}).source().text);
  fs::copy("sparsematrices/fewlong.rua", scratch / "a\xF1o.rua");
  const Finished result = run_mylab({"replay", "old", "--out", "new"}, scratch.path(),
                                    {bundle.stand_in_for_make(scratch)});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "old launches  new launches"));
  EXPECT_TRUE(contains(read_text(scratch / "new/commands.txt"), "'a\xF1o.rua' /dev/null"));
  EXPECT_FALSE(contains(result.err, "has changed"));
}

}  // namespace
}  // namespace toy::test
