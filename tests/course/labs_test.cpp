#include <regex>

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
    EXPECT_EQ(result.out.find(" ms") != std::string::npos, on_gpu());
    return with_single_spaces(result.out);
  }

  // The tables of a lab that must fail once `from` is replaced by `to`.
  std::string tables_when_broken(const std::string& name, const std::string& from,
                                 const std::string& to) const {
    const std::string text = read_text("labs/" + name + ".cu");
    EXPECT_TRUE(contains(text, from));
    const std::string path = save(scratch / "broken.cu", replaced(text, from, to));
    const Finished result = run_process({{build_program(path, scratch, builder())}});
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_TRUE(contains(result.out, "check     FAIL"));
    return with_single_spaces(result.out);
  }
};

TEST_P(Labs, EachChecksItsOwnResultsAndShowsTimesOnAGpuAndCountsWithout) {
  std::string tables;
  for (const char* name : {"strides", "bandwidth", "divergence", "registers"})
    tables += tables_of(name);
  if (on_gpu()) return;
  for (const char* row : {
           "stride 1 0 4,096 16,384 100 %",
           "stride 4 0 4,096 65,536 25 %",
           "add, 3D, 4 x 8 x 8 0 6,144 49,152 50 %",
           "between warps 0 1,024 4,096 100 %",
       })
    EXPECT_TRUE(contains(tables, row));
  // The steps depend on the version of nvcc. Half of the lanes idle in nearly all of them.
  EXPECT_TRUE(std::regex_search(tables, std::regex(R"(within a warp .* 16\.\d\n)"))) << tables;
}

TEST_P(Labs, ATileCoalescesATransposePaddingEndsItsConflictsAndAProductLoadsLess) {
  const std::string tables = tables_of("tiles");
  if (on_gpu()) return;
  EXPECT_TRUE(
      contains(tables, R"(64 x 128 max error loads sectors/load sectors/store wavefronts/request
 copy 0 256 4.0 4.0 -
 naive 0 256 4.0 32.0 -
 tile 0 256 4.0 4.0 16.5
 padded tile 0 256 4.0 4.0 1.0
)"));
  EXPECT_TRUE(contains(tables, " plain 0 12,288 2.5 4.0 -\n tiled 0 384 4.0 4.0 1.0\n"));
}

// The most on one address falls from the first row to the second, so it must be each row's own.
TEST_P(Labs, HotRowsCrowdOneCounterAndPrivateCopiesKeepThatWithinBlocks) {
  const std::string tables = tables_of("atomics");
  if (on_gpu()) return;
  for (const char* rows :
       {" global atomics 0 65,536 92 0 0\n private copies 0 8,000 8 65,536 21\n",
        " global atomics 0 65,536 8,192 0 0\n private copies 0 8,000 8 65,536 1,024\n"})
    EXPECT_TRUE(contains(tables, rows));
}

TEST_P(Labs, AGridThatLeavesOutPartialTilesFailsEveryKernelOfTheTilesLab) {
  const std::string tables = tables_when_broken("tiles", "(rows + height - 1) /", "rows /");
  for (const std::string row : {"copy", "naive", "\n tile", "padded tile", "plain", "tiled"}) {
    for (const char* error : {" 0[ \n]", " [^ ]+ WRONG"})
      EXPECT_FALSE(matched((row + error).c_str(), tables).empty()) << row << error << tables;
  }
}

TEST_P(Labs, ALostLastNonzeroFailsBothKernelsOfTheAtomicsLab) {
  const std::string tables = tables_when_broken("atomics", "< nonzeros)", "< nonzeros - 1)");
  EXPECT_TRUE(contains(tables, " global atomics 1 WRONG\n private copies 1 WRONG\n"));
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
  EXPECT_TRUE(contains(result.out, "0.5  WRONG"));
  EXPECT_TRUE(contains(result.out, "inf  WRONG"));
}

ON_BOTH_BACKENDS(Labs);

}  // namespace
}  // namespace toy::test
