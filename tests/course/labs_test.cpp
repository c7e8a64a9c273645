#include "support/programs.hpp"

namespace toy::test {
namespace {

class Labs : public OnBothBackends {
 protected:
  static std::string with_single_spaces(const std::string& text) {
    return join(split(text, ' '), " ");
  }

  // The tables of a lab that must pass.
  static std::string tables_of(const std::string& name) {
    const std::string program = builder().backend_folder() + "/labs/" + name;
    const Finished built = builder().make(program);
    if (!built.ok()) throw InputError(built.err);
    const Finished result = run_process({{program}});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_TRUE(contains(result.out, "check     PASS"));
    return with_single_spaces(result.out);
  }

  // The tables of a lab in which `from` is replaced by `to`.
  std::string tables_when_edited(const std::string& name, const std::string& from,
                                 const std::string& to, bool passes) const {
    const std::string text = read_text("labs/" + name + ".cu");
    EXPECT_TRUE(contains(text, from));
    const std::string path = save(scratch / "edited.cu", replaced(text, from, to));
    const Finished result = run_process({{build_program(path, scratch, builder())}});
    EXPECT_EQ(result.status, passes ? 0 : 1) << result.err;
    EXPECT_TRUE(contains(result.out, passes ? "check     PASS" : "check     FAIL"));
    return with_single_spaces(result.out);
  }
};

// lab_counts.sh checks the counts that the labs have after the handouts' edits.
TEST_P(Labs, ALabShowsMeasuredTimesOnAGpuAndEstimatesWithCountsWithout) {
  const std::string tables = tables_of("tiles");
  EXPECT_EQ(holds(tables, "median spread GB/s"), on_gpu());
  EXPECT_EQ(holds(tables, "estimate est. GB/s"), !on_gpu());
  EXPECT_FALSE(holds(tables, "70 x 45"));
  if (on_gpu()) return;
  const auto microseconds = [&](const std::string& label, const std::string& counts) {
    const auto row = matched((label + " ([0-9.]+) µs [0-9,]+ " + counts + "\n").c_str(), tables);
    EXPECT_FALSE(row.empty()) << label << tables;
    return row.empty() ? 0 : std::stod(row[1]);
  };
  // 2,048 x 2,048 floats make 131,072 loads. The product's row has none of the run before it.
  EXPECT_GT(microseconds("transpose", "131,072 4.0 32.0 -"),
            2 * microseconds("copy", "131,072 4.0 4.0 -"));
  EXPECT_GT(microseconds("product", "1,572,864 2.5 4.0 -"), 0);
}

// The hot rows go first here. The most on one address then falls, so it must be each row's own.
TEST_P(Labs, HotRowsCrowdOneCounter) {
  const std::string tables = tables_when_edited("atomics", "{0, 4}", "{4, 0}", true);
  if (on_gpu()) return;
  for (const char* counts : {" 1,048,576 131,072 0 0\n even rows", " 1,048,576 1,148 0 0\n"})
    EXPECT_TRUE(contains(tables, counts));
}

TEST_P(Labs, AGridThatLeavesOutPartialTilesFailsTheOddSizesOfTheTilesLab) {
  const std::string tables = tables_when_edited("tiles", "(rows + 31) /", "rows /", false);
  for (const char* row : {"transpose of 70 x 45 WRONG", "product of 37 x 50 by 50 x 41 WRONG"})
    EXPECT_TRUE(contains(tables, row));
  EXPECT_FALSE(holds(tables, "transpose WRONG") || holds(tables, "product WRONG"));
}

TEST_P(Labs, ALostLastNonzeroFailsEachMatrixOfTheAtomicsLabAndGetsNoTime) {
  const std::string tables = tables_when_edited("atomics", "< nonzeros)", "< nonzeros - 1)", false);
  for (const std::string row : {"even rows", "4 hot rows", "a small extra matrix"})
    EXPECT_TRUE(contains(tables, row + " WRONG: a result is 1 too low\n"));
  EXPECT_FALSE(holds(tables, "µs"));
}

TEST_P(Labs, ARowThatIsWrongOrNotANumberFailsTheProgram) {
  const std::string path = save(scratch / "demo.cu", R"(
      #include <cmath>
      #include "gpu/demo.hpp"
      using namespace toy;
      int main(int argc, char** argv) {
        return Demo::run(argc, argv, [](Demo& demo) {
          demo.row("off", {{1}}, 1, max_error(to_device({1, 2.5}), 2, [](Index i) { return i + 1.0F; }));
          demo.row("nan", {{1}}, 1, max_error(to_device({NAN, 2}), 2, [](Index i) { return i + 1.0F; }));
        });
      })");
  const Finished result = run_process({{build_program(path, scratch, builder())}});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, "WRONG: a result is 0.5 too high"));
  EXPECT_TRUE(contains(result.out, "WRONG: a result is not a number"));
}

ON_BOTH_BACKENDS(Labs);

}  // namespace
}  // namespace toy::test
