// This folder holds or names answers, so `make dist` leaves it out.

#include "support/bundle.hpp"

namespace toy::test {
namespace {

class Solutions : public OnBothBackends {};

Bundle solutions;
Version in_floats(const std::string& name) {
  return solutions.add("solutions/" + name + ".cu", {}, {{"MU1", "float"}});
}
const std::array each_solution{in_floats("basic"), in_floats("intermediate"), in_floats("advanced"),
                               in_floats("tuned")};

TEST_P(Solutions, EachIsRightAtAwkwardSizes) {
  for (const Version& solution : each_solution) {
    const std::string program = solution.program(builder());
    for (const char* nonzeros : {"0", "1", "2049"}) {
      EXPECT_TRUE(contains(
          run(program, 5, std::string("skewed:columns=70,empty=9,nonzeros=") + nonzeros).out,
          "PASS"))
          << solution.path;
    }
  }
}

Version tuned_in_ranges(const char* type, const char* op) {
  return solutions.add(
      "solutions/tuned.cu",
      {{"if (job.nonzeros > 0) launch_range(job, plan.shape, 0, job.nonzeros, plan.streams[0]);",
        "const Index cuts[] = {0, 1, 3, 9002, 18007, job.nonzeros};"
        "for (int i = 0; i < 5; ++i) launch_range(job, plan.shape, cuts[i], "
        "cuts[i + 1] - cuts[i], plan.streams[0]);"}},
      {{"MU1", type}, {"MU2", op}});
}
const std::array in_ranges{tuned_in_ranges("float", "add"), tuned_in_ranges("double", "div"),
                           tuned_in_ranges("int", "fma")};

// The operation counts reach each of its kernels and their shorter loops.
TEST_P(Solutions, TunedIsRightInEveryShapeAndAtAnyAlignment) {
  for (const Version& version : in_ranges) {
    const std::string program = version.program(builder());
    for (const int operations : {3, 21, 70, 261}) {
      const std::string input = on_gpu() ? "uniform:nonzeros=1500001" : "uniform:nonzeros=35001";
      const Finished result = run(program, operations, input);
      EXPECT_EQ(result.status, 0) << operations << result.out << result.err;
    }
  }
  // Several chunks.
  EXPECT_EQ(run(each_solution.back().program(builder()), 1, "uniform:nonzeros=600001").status, 0);
}

ON_BOTH_BACKENDS(Solutions);

}  // namespace
}  // namespace toy::test
