#include "support/programs.hpp"

namespace toy::test {
namespace {

class Labs : public OnBothBackends {};

TEST_P(Labs, EachChecksItsOwnResultsAndShowsTimesOnlyOnAGpu) {
  const std::string folder = builder().backend_folder() + "/labs";
  for (const char* name : {"/strides", "/bandwidth", "/divergence", "/registers"}) {
    const Finished built = builder().make(folder + name);
    ASSERT_TRUE(built.ok()) << built.err;
    const Finished result = run_process({{folder + name}});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_TRUE(contains(result.out, "check     PASS"));
    EXPECT_EQ(result.out.find(" ms") != std::string::npos, on_gpu());
  }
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
