#include <cmath>

#include "mylab/rubric/goals.hpp"
#include "mylab/rubric/log_scale.hpp"
#include "mylab/rubric/speed.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

const std::string stored_rubric = "tests/released/rubric-with-bounds.json";

Rubric rubric_with(double none, double full) {
  Rubric rubric = load_rubric(stored_rubric, "intermediate");
  rubric.speed_points = 30;
  rubric.speed = {{"speed", {Type::float32, Op::add, 64}, "uniform", {}, Step::kernels},
                  {none, full}};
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
    EXPECT_EQ(doubt_about(rubric.speed->of_ceiling, {1, share, ""}), doubt);
  }
  EXPECT_EQ(better_of({1, 0.7, ""}, {1, 0.8, ""}).share(), 0.8);
  EXPECT_EQ(better_of({1, 0.7, ""}, {1, 0.9, "shared"}).share(), 0.7);
  EXPECT_EQ(better_of({1, 3, ""}, {1, 0.6, ""}).share(), 0.6);
}

TEST(Speed, TheMarkIsTheSameOnAnyGpuThatGivesTheSamePartOfTheSolutionsGain) {
  Rubric rubric = rubric_with(0.5, 0.75);
  rubric.speed->solution = "solution.cu";
  rubric.speed->of_gain = {0.25, 0.75};
  for (const auto& [starter, solution] : {std::pair{0.6, 0.9}, {0.3, 0.5}}) {
    const SpeedRange range{{1, starter, ""}, {1, solution, ""}};
    const auto points = [&](double share) {
      return mark_speed(rubric, {1, share, ""}, range).points->earned;
    };
    EXPECT_TRUE(range.is_wide());
    EXPECT_EQ(points(starter), 0);
    EXPECT_NEAR(points((starter + solution) / 2), 15, 1e-9);
    EXPECT_EQ(points(solution), 30);
    EXPECT_FALSE(contains(mark_speed(rubric, {1, 0.5, ""}, range).output, "guide"));
  }
  EXPECT_FALSE((SpeedRange{{1, 0.9, ""}, {1, 0.95, ""}}).is_wide());
  EXPECT_TRUE(contains(mark_speed(rubric, {1, 0.5, ""}).output, "only a guide"));
}

TEST(LogScale, EachHalvingOfTheTimeEarnsTheSame) {
  const RivalTimes rivals{1024, 1};
  for (const auto& [us, share] : {std::pair{5000.0, 0.0},
                                  {1024, 0},
                                  {512, 0.125},
                                  {256, 0.25},
                                  {32, 0.625},
                                  {4, 1},
                                  {0.1, 1}})
    EXPECT_NEAR(share_earned(us, rivals, 0.8), share, 1e-9) << us;
  EXPECT_EQ(standing_text(32, rivals, 0.8),
            "Your file is 32.0 times as fast as the starter.\n"
            "Speed is marked on a logarithmic scale from the starter (0 %) to the solution (100 "
            "%). Your file is at 50 %.\n"
            "You earn all the points from 80 %, which is a time of about 4.00 µs.");
}

TEST(LogScale, AGainThatIsSmallBesideTheNoiseOrTheSolutionsEarnsNothing) {
  EXPECT_EQ(share_earned(800, {1024, 1}, 0.85), 0);
  EXPECT_GT(share_earned(800, {1024, 512}, 0.85), 0);
  EXPECT_EQ(share_earned(950, {1024, 512}, 0.85), 0);
  EXPECT_TRUE(
      contains(standing_text(800, {1024, 1}, 0.85), "Points start at a time of about 724 µs"));
}

// Correctness and two goals, of which the first has the points and the second a cap of 40.
double bounded_score(double correct, Index launches, Index blocks, const Effort& effort,
                     const std::string& trouble = "") {
  Rubric rubric = load_rubric("grading/rubric.json", "basic");
  rubric.goals = {{"launches", 1, 1, "", 50, {}}, {"blocks", 2, HUGE_VAL, "", 0, 40}};
  Measured measured;
  measured.counts.launches = launches;
  measured.counts.blocks = blocks;
  Grade grade;
  grade.assessment.marks = {{Part::correct, "a case", points_for(correct, 50), ""},
                            mark_goals(rubric, measured, trouble)};
  apply_bounds(rubric, effort, grade.assessment);
  return score_of(grade_from(grade_json(grade))).value();
}

TEST(Goals, EarnTheirPointsAndHoldTheScoreToTheirCaps) {
  const Effort attempt{false, true};
  EXPECT_EQ(bounded_score(1, 1, 2, attempt), 100);
  EXPECT_EQ(bounded_score(1, 1, 1, attempt), 40);
  EXPECT_EQ(bounded_score(1, 2, 2, attempt), 25);
  EXPECT_EQ(bounded_score(0.5, 1, 2, attempt, "It failed its check."), 50);
  EXPECT_EQ(bounded_score(0, 2, 2, attempt), 25);
  EXPECT_EQ(bounded_score(0, 2, 2, {false, false}), 0);
  EXPECT_EQ(bounded_score(1, 2, 2, {true, true}), 10);
  EXPECT_EQ(bounded_score(0, 2, 2, {true, true}), 0);
  EXPECT_EQ(bounded_score(1, 2, 2, {false, false, false}), 50);
}

TEST(Goals, EachHandoutPrintsExactlyThoseThatAreGraded) {
  for (const auto& [level, handout] : {std::pair{"basic", "2-basic"},
                                       {"intermediate", "3-intermediate"},
                                       {"advanced", "4-advanced"},
                                       {"reduce", "10-reduce"},
                                       {"compact", "11-compact"},
                                       {"spmv", "12-spmv"},
                                       {"blur", "15-blur"},
                                       {"matmul", "16-matmul"}}) {
    const Rubric rubric = load_rubric("grading/rubric.json", level);
    std::string table =
        "| Goal, on `" + rubric.counted.recipe + "` | Target | Worth |\n|---|---|---|\n";
    for (const Goal& goal : rubric.goals)
      table += "| " + join({goal.says, target_of(goal), worth_of(goal)}, " | ") + " |\n";
    EXPECT_TRUE(contains(read_text(std::string("handouts/") + handout + ".md"), table + "\n"));
  }
}

// Each is a text, what replaces it, and the message.
void expect_mistakes(const std::string& rubric,
                     const std::vector<std::array<std::string, 3>>& mistakes) {
  const ScratchFolder scratch;
  EXPECT_NO_THROW(require_estimates(load_rubric(rubric, "intermediate")));
  for (const auto& [from, to, message] : mistakes) {
    const std::string path = save(scratch / "rubric.json", replaced(read_text(rubric), from, to));
    EXPECT_TRUE(
        contains(error_of([&] { require_estimates(load_rubric(path, "intermediate")); }), message));
  }
}

TEST(Rubric, AMistakeInItsLogScaleIsNamed) {
  expect_mistakes(
      "grading/rubric.json",
      {{R"("scale": "log")", R"("scale": "logs")", "must be linear or log"},
       {R"("with_gpu": "estimate")", R"("with_gpu": "time")", "must be estimate or clock"},
       {R"("speed": {"MU1": "float", "MU2": "add")", R"("speed": {"MU1": "int", "MU2": "add")",
        "needs float or double"},
       {R"("full": 0.85)", R"("full": 85)", "must be above 0, and at most 1"},
       {R"("full": 0.85)", R"("full": 0.85, "none": 0)", R"(speed.none" is unknown)"},
       {R"("solution_us": )", R"("solution_us": 99)", "at least 1.15 times as fast"},
       {R"("OPERATIONS": 64)", R"("OPERATIONS": 65)",
        "no estimates of the starter and the solution for float add x65"},
       {R"("volatile_race": 0.15)", R"("volatile_race": 15)", "must be a share from 0 to 1"},
       {"[70003]}", R"([70003], "large": true})", "must be a recipe"},
       {R"("irregular columns",)", R"("irregular columns", "large": true,)",
        "must start with a case that is not large"}});
}

TEST(Rubric, AMistakeInItIsNamed) {
  expect_mistakes(
      stored_rubric,
      {{R"("count": "launches")", R"("count": "lunches")", "no count called lunches"},
       {R"("most": 4, )", "", R"(takes "least", "most" or both)"},
       {R"("exercise": "spmv")", R"("exercise": "spvm")",
        "must be blur or compact or matmul or reduce or spmv"},
       {R"("no nonzeros",)", R"("no nonzeros", "OPERATIONS": 1,)", R"(OPERATIONS" is unknown)"},
       {"values.copied_out", "values.from_host", "which only the game has"},
       {R"("most")", R"("max")", R"(goals[0].max" is unknown)"},
       {R"("limits")", R"("limit")", R"(rubric.json: the key "limit" is unknown)"},
       {R"("step": "complete")", R"("Step": "complete")",
        R"("levels.advanced.speed.Step" is unknown)"},
       {R"("bounds")", R"("bound")", R"("levels.basic.bound" is unknown)"},
       {R"("against")", R"("versus")", R"(speed.versus" is unknown)"},
       {R"("name": "one)", R"("nmae": "one)", R"("cases[1].nmae" is unknown)"},
       {R"("speed": 0})", R"("speed": 0, "correct": 1})",
        R"("levels.basic.points.correct" is given twice)"},
       {R"("advanced": {)", R"("basic": {)", R"("levels.basic" is given twice)"},
       {R"("most": 4,)", R"("most": 4.5,)", R"(most" must hold a whole number, as launches)"},
       {R"("values.used_share")", R"("global_loads.sectors")", "as global_loads.sectors is one"},
       {"2048", "0.5", R"("limits.memory_mb" must hold a whole number)"},
       {R"(S": 67)", R"(S": 6.7)", R"("cases[2].OPERATIONS" must hold a whole number)"},
       {"[3, 0, 700]", "[3, 0.5]", R"("cases[3].matrix[1]" must hold a whole number)"},
       {R"("points": 20)", R"("points": 25)", "has 55 points, but the level gives 50"},
       {R"("cap": 50)", R"("cap": 500)", "must be a score from 0 to 100"},
       {R"("double")", R"("half")", R"(the key "cases[0].MU1" must be double or)"},
       {R"("format": 1,)", R"("format": 1)", "parse error at line"},
       {R"("intermediate")", R"("middle")", "no level called intermediate"}});
}

}  // namespace
}  // namespace toy::test
