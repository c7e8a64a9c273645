// This folder holds or names answers, so `make dist` leaves it out.
#include <nlohmann/json.hpp>

#include "common/parallel.hpp"
#include "lab/grading/marks.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

class Solutions : public OnBothBackends {};

TEST_P(Solutions, EachIsRightAtAwkwardSizes) {
  for (const std::string name : {"basic", "intermediate", "advanced", "tuned"}) {
    const std::string program = build(source_of("solutions/" + name + ".cu"), {{"MU1", "float"}});
    for (const char* nonzeros : {"0", "1", "2049"}) {
      EXPECT_TRUE(contains(
          run(program, 5, std::string("skewed:columns=70,empty=9,nonzeros=") + nonzeros).out,
          "PASS"))
          << name;
    }
  }
}

// The operation counts reach each of its kernels and their shorter loops.
TEST_P(Solutions, TunedIsRightInEveryShapeAndAtAnyAlignment) {
  lab::Source source = source_of("solutions/tuned.cu");
  const std::string whole =
      "if (job.nonzeros > 0) launch_range(job, plan.shape, 0, job.nonzeros, plan.streams[0]);";
  ASSERT_TRUE(contains(source.text, whole));
  source.text = replaced(source.text, whole,
                         "const Index cuts[] = {0, 1, 3, 9002, 18007, job.nonzeros};"
                         "for (int i = 0; i < 5; ++i) launch_range(job, plan.shape, cuts[i], "
                         "cuts[i + 1] - cuts[i], plan.streams[0]);");
  for (const auto& [type, op] : {std::pair{"float", "add"}, {"double", "div"}, {"int", "fma"}}) {
    const std::string program = build(source, {{"MU1", type}, {"MU2", op}});
    for (const int operations : {3, 21, 70, 261}) {
      const std::string input = on_gpu() ? "uniform:nonzeros=1500001" : "uniform:nonzeros=35001";
      const Finished result = run(program, operations, input);
      EXPECT_EQ(result.status, 0) << type << op << operations << result.out << result.err;
    }
  }
  EXPECT_EQ(run(build(source_of("solutions/tuned.cu")), 1, "uniform:nonzeros=600001").status,
            0);  // several chunks
}

ON_BOTH_BACKENDS(Solutions);

// Which levels' count goals a file meets. Counts are the same on both back ends.
std::string levels_met(const lab::Workshop& workshop, const std::string& file,
                       lab::Switches switches) {
  const ScratchFolder scratch;
  switches["MU1"] = "float";
  const std::string program = workshop.build(source_of(file), switches).program;
  std::string met;
  std::string counted;
  for (const char* level : {"basic", "intermediate", "advanced"}) {
    const lab::Rubric rubric = lab::load_rubric("grading/rubric.json", level);
    if (std::exchange(counted, rubric.counted.recipe) != rubric.counted.recipe) {
      EXPECT_TRUE(run_process({{program, "0", "1", counted, "/dev/null", "--check", "off", "--json",
                                scratch / "report"}})
                      .ok());
    }
    if (lab::mark_counts(rubric, read_json(scratch / "report"))["status"] == "passed") met += level;
  }
  return met;
}

const lab::Workshop& counting_workshop() {
  return workshop_for({{"BACKEND", "cpu"}, {"SANITIZE", "0"}});
}

TEST(Levels, EachSolutionMeetsItsOwnGoals) {
  for (const std::string level : {"basic", "intermediate", "advanced"}) {
    EXPECT_EQ(levels_met(counting_workshop(), "solutions/" + level + ".cu", {}), level);
  }
}

// The basic and intermediate goals depend on MU3 and on whether there is one launch; the advanced
// ones on copies, of which the starter makes one each way. MU1, MU2 and UNROLL change no count.
TEST(Levels, TheStarterMeetsNoneUnderAnySwitches) {
  if (sanitized) GTEST_SKIP() << "the plain test run covers it";
  std::vector<lab::Switches> variants;
  for (int block = 32; block <= 1024; block += 32)
    variants.push_back({{"MU3", std::to_string(block)}, {"MU4", "4"}});
  for (const char* launches : {"column", "graph", "whole"}) {
    for (const char* streams : {"single", "8", "per_kernel"})
      variants.push_back({{"MU3", "64"}, {"MU4", streams}, {"MU5", launches}});
  }
  const lab::Workshop& workshop = counting_workshop();
  parallel_for(variants.size(), 1, [&](Index i, Index) {
    EXPECT_EQ(levels_met(workshop, "mytoy.cu", variants[i]), "") << i;
  });
}

}  // namespace
}  // namespace toy::test
