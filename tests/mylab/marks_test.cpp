#include "mylab/grading/marks.hpp"

#include "mylab/grading/submissions.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

Rubric rubric_with(double none, double full) {
  Rubric rubric = load_rubric("grading/rubric.json", "intermediate");
  rubric.speed_points = 30;
  rubric.speed = {
      {"speed", {Type::float32, Op::add, 64}, "uniform", {}, Step::kernels}, none, full};
  return rubric;
}

TEST(Speed, TheFloorIsTheSlowestCeiling) {
  SpeedGoal goal = *rubric_with(0.5, 0.75).speed;
  Ceilings ceilings;
  ceilings.memory_gbs = 1000;
  ceilings.both_ways_gbs = 10;
  ceilings.operations_per_s[{Type::float32, Op::add}] = 1e13;
  Report report;
  report.matrix.nonzeros = 100'000'000;
  report.kernels.times = report.complete.times = Times{10, 0.2};
  EXPECT_DOUBLE_EQ(read_speed(goal, ceilings, report).floor_ms, 0.8);
  goal.run.arithmetic.operations = 500;
  EXPECT_DOUBLE_EQ(read_speed(goal, ceilings, report).floor_ms, 5);
  goal.run.step = Step::complete;
  EXPECT_DOUBLE_EQ(read_speed(goal, ceilings, report).floor_ms, 40);
  EXPECT_TRUE(contains(read_speed(goal, ceilings, report).noise, "spread by 20 %"));
}

TEST(Speed, PointsRiseBetweenTheThresholdsAndDoubtfulTimesAreFlagged) {
  const Rubric rubric = rubric_with(0.5, 0.75);
  for (const auto& [share, points, doubt] : std::vector<std::tuple<double, double, std::string>>{
           {0.4, 0, ""},
           {0.625, 15, ""},
           {0.74, 28.8, "the time is just short of full marks"},
           {0.9, 30, ""},
           {2, 0, "the time is below the hardware's floor"}}) {
    EXPECT_NEAR(mark_speed(rubric, {1, share, ""}).points->earned, points, 1e-9);
    EXPECT_EQ(doubt_about(*rubric.speed, {1, share, ""}), doubt);
  }
  EXPECT_EQ(better_of({1, 0.7, ""}, {1, 0.8, ""}).share(), 0.8);
  EXPECT_EQ(better_of({1, 0.7, ""}, {1, 0.9, "shared"}).share(), 0.7);
  EXPECT_EQ(better_of({1, 3, ""}, {1, 0.6, ""}).share(), 0.6);
}

TEST(Speed, CalibrationProposesNothingWithoutAGap) {
  EXPECT_EQ(propose_thresholds(0.5, 1), std::pair(0.6, 0.8));
  EXPECT_FALSE(propose_thresholds(0.9, 0.95));
}

TEST(Rubric, AMistakeInItIsNamed) {
  const ScratchFolder scratch;
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"\"count\": \"launches\"", "\"count\": \"lunches\"", "no count called lunches"},
           {"\"most\"", "\"max\"", "takes \"least\", \"most\" or both"},
           {"\"limits\"", "\"limit\"", "rubric.json: the key \"limits\" is missing"},
           {"\"double\"", "\"half\"", "the key \"cases[0].MU1\" must be double or"},
           {"\"format\": 1,", "\"format\": 1", "parse error at line"},
           {"\"intermediate\"", "\"middle\"", "no level called intermediate"}}) {
    const std::string path =
        save(scratch / "rubric.json", replaced(read_text("grading/rubric.json"), from, to));
    EXPECT_TRUE(contains(error_of([&] { load_rubric(path, "intermediate"); }), message));
  }
}

TEST(Submissions, AreFoundAsCourseSitesExportThem) {
  const ScratchFolder scratch;
  for (const char* path :
       {"Ana Núñez.cu", "Ana Núñez.md", "ana núñez/code/v2.CU", "bo/lab/mytoy.cu",
        "bo/lab/labs/x.cu", "bo/note.md", "bo/__MACOSX/mytoy.cu", "cy/a.cu", "cy/b.cu", "di.zip",
        ".DS_Store", "out/grades.csv"}) {
    fs::create_directories(fs::path(scratch / path).parent_path());
    save(scratch / path, "");
  }
  fs::create_symlink(fs::absolute("mytoy.cu"), scratch / "ed.cu");
  std::string found;
  for (const Submission& one : find_submissions(scratch.path(), scratch / "out")) {
    found += join({one.name, one.source.filename(), one.note.filename(), one.problem.substr(0, 24)},
                  "|") +
             "\n";
  }
  EXPECT_EQ(found,
            "Ana Núñez|Ana Núñez.cu|Ana Núñez.md|\nana núñez (2)|v2.CU||\nbo|mytoy.cu|note.md|\n"
            "cy|||the folder holds several\ndi.zip|||it is not a .cu file or \ned.cu|||it is a "
            "link, and links \n");
}

}  // namespace
}  // namespace toy::test
