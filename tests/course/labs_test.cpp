#include <regex>

#include "support/programs.hpp"

namespace toy::test {
namespace {

class Labs : public OnBothBackends {};

TEST_P(Labs, EachChecksItsOwnResultsAndShowsTimesOnAGpuAndCountsWithout) {
  const std::string folder = builder().backend_folder() + "/labs";
  std::string tables;
  for (const char* name : {"/strides", "/bandwidth", "/divergence", "/registers"}) {
    const Finished built = builder().make(folder + name);
    ASSERT_TRUE(built.ok()) << built.err;
    const Finished result = run_process({{folder + name}});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_TRUE(contains(result.out, "check     PASS"));
    EXPECT_EQ(result.out.find(" ms") != std::string::npos, on_gpu());
    tables += std::regex_replace(result.out, std::regex(" +"), " ");
  }
  if (on_gpu() || sanitized) return;
  for (const char* row :
       {"stride 1 0 4,096 16,384 100 %", "stride 4 0 4,096 65,536 25 %",
        "add, 3D, 4 x 8 x 8 0 6,144 49,152 50 %", "between warps 0 1,024 4,096 100 % 527,872 32.0",
        "within a warp 0 2,048 8,192 50 % 1,054,208 16.0"})
    EXPECT_TRUE(contains(tables, row));
}

// The demo runs from mytoy(), so that it can be built like any variant.
TEST_P(Labs, ARowThatIsWrongOrNotANumberFailsTheProgram) {
  const std::string program = build({"demo.cu", R"(
      #include <cmath>
      #include <cstdlib>
      #include "gpu/demo.cpp"
      #include "gpu/job.hpp"
      using namespace toy;
      Toy mytoy() {
        char* arguments[] = {const_cast<char*>("demo")};
        std::exit(Demo::run(1, arguments, [](Demo& demo) {
          demo.row("off", {{1}}, 1, max_error(to_device({1, 2.5}), 2, [](Index i) { return i + 1.0F; }));
          demo.row("nan", {{1}}, 1, max_error(to_device({NAN, 2}), 2, [](Index i) { return i + 1.0F; }));
        }));
      })"});
  const Finished result = run(program, 0, "uniform");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, "0.5  WRONG"));
  EXPECT_TRUE(contains(result.out, "inf  WRONG"));
}

ON_BOTH_BACKENDS(Labs);

}  // namespace
}  // namespace toy::test
