#include <zlib.h>

#include "support/programs.hpp"

namespace toy::test {
namespace {

class Tools : public testing::Test {
 protected:
  std::string column(const std::string& name, const std::string& entries, int count = 2) const {
    return save(scratch / name, "%%MatrixMarket matrix coordinate real general\n3 1 " +
                                    std::to_string(count) + "\n" + entries);
  }

  std::string gzipped(const std::string& start, const std::string& repeated) const {
    std::string block;
    while (block.size() < (1 << 20)) block += repeated;
    gzFile file = gzopen((scratch / "stream.gz").c_str(), "wb1");
    gzputs(file, start.c_str());
    for (int i = 0; i < 120; ++i) gzwrite(file, block.data(), block.size());
    gzclose(file);
    return scratch / "stream.gz";
  }

  // AddressSanitizer reserves far more than any cap.
  static std::string refusal_under_a_cap(const std::string& path) {
    Command command{{"./mylab", "info", path}};
    command.max_data_bytes = sanitized ? 0 : 100 << 20;
    const Finished result = run_process(command);
    EXPECT_EQ(result.status, 2);
    return result.err;
  }

  ScratchFolder scratch;
};

TEST_F(Tools, InfoShowsColumnLengthsAndWhatIsLost) {
  const std::string sample = run_mylab({"info", sample_matrix}).out;
  EXPECT_TRUE(contains(sample, "100 empty; 1,000 with"));
  EXPECT_TRUE(contains(sample, "1,025 to 2,048            2"));
  const Finished summed = run_mylab({"info", column("a", "1 1 0.1\n1 1 0.2\n")});
  EXPECT_TRUE(contains(summed.err, "summed 1 duplicate"));
  EXPECT_TRUE(contains(summed.out, "as ints, 1 of 1 entries were rounded to zero"));
}

TEST_F(Tools, GenerateWritesTheRecipesMatrix) {
  ASSERT_TRUE(run_mylab({"generate", "banded:nonzeros=5k", scratch / "m.rua"}).ok());
  EXPECT_TRUE(contains(run_mylab({"diff", "banded:nonzeros=5k", scratch / "m.rua"}).out,
                       "SAME: all 5,000 entries"));
}

TEST_F(Tools, CheckTakesTheArithmeticFromTheTitleUnlessItIsGiven) {
  const std::string input = column("in", "1 1 2\n3 1 -5\n");
  const std::string output =
      save(scratch / "out",
           "mytoy int mul 2\n3 1 1 1\nRRA 3 1 2\n(2I2) (2I2) (2F5.0)\n 1 3\n 1 3\n  18. -45.\n");
  EXPECT_EQ(run_mylab({"check", input, output}).status, 0);
  EXPECT_TRUE(contains(run_mylab({"check", input, output, "--operations", "3"}).out,
                       "one operation short"));
  EXPECT_EQ(run_mylab({"check", input, output, "--op", "add"}).status, 1);
  EXPECT_TRUE(
      contains(run_mylab({"check", input, input}).err, "give --type, --op and --operations"));
  EXPECT_EQ(
      run_mylab({"check", input, input, "--type", "float", "--op", "add", "--operations", "0"})
          .status,
      0);
}

TEST_F(Tools, CheckRefusesAnOutputWithAValueAppended) {
  const std::string output = scratch / "out";
  ASSERT_TRUE(run_mylab({"generate", "uniform:columns=3,nonzeros=9", output}).ok());
  const auto check = [&] {
    return run_mylab({"check", "uniform:columns=3,nonzeros=9", output, "--type", "double", "--op",
                      "add", "--operations", "0"});
  };
  EXPECT_EQ(check().status, 0);
  save(output, read_text(output) + "   5.0000000000000000E+00\n");
  EXPECT_TRUE(contains(check().err, "more values than the 9 declared"));
}

TEST_F(Tools, ARecipeSaysWhenItHasMoreEmptyColumnsThanWereAskedFor) {
  const std::string sparse = "skewed:columns=1000,nonzeros=2000,empty=5";
  EXPECT_TRUE(contains(run_mylab({"info", sparse}).err, "has 373 empty columns, not 5"));
  EXPECT_TRUE(contains(run_mylab({"generate", sparse, "/dev/null"}).err, "373 empty columns"));
  EXPECT_EQ(run_mylab({"info", "skewed:columns=1000,nonzeros=200k,empty=5"}).err, "");
}

TEST_F(Tools, DiffCountsPlacesAndDistances) {
  const std::string a = column("a", "1 1 1\n2 1 nan\n");
  const std::string near = column("near", "2 1 nan\n1 1 1.0000000000000004\n");
  EXPECT_TRUE(contains(run_mylab({"diff", a, near}).out,
                       "1 of 2 entries differ; the largest distance is 2 ULPs"));
  EXPECT_EQ(run_mylab({"diff", a, near, "--ulps", "1"}).status, 1);
  EXPECT_EQ(run_mylab({"diff", a, near, "--ulps", "2"}).status, 0);
  EXPECT_EQ(run_mylab({"diff", a, near, "--tolerance", "1e-15"}).status, 0);
  EXPECT_EQ(run_mylab({"diff", a, column("number", "1 1 1\n2 1 5\n"), "--tolerance", "9"}).status,
            1);
  EXPECT_TRUE(
      contains(run_mylab({"diff", a, column("moved", "1 1 1\n3 1 nan\n")}).out, "not stored"));
  EXPECT_TRUE(contains(run_mylab({"diff", a, column("zero", "1 1 1\n2 1 nan\n3 1 0\n", 3)}).out,
                       "1 of 3 entries differ"));
  EXPECT_EQ(run_mylab({"diff", a, sample_matrix}).status, 1);
  EXPECT_EQ(run_mylab({"diff", a, "missing"}).status, 2);
}

TEST_F(Tools, AnArchiveGetsTheCommandThatUnpacksIt) {
  column("m.mtx", "", 0);
  ASSERT_TRUE(run_process({{"tar", "-czf", "my m.tar.gz", "m.mtx"}, scratch.path()}).ok());
  EXPECT_TRUE(contains(run_mylab({"info", scratch / "my m.tar.gz"}).err,
                       "tar -xf '" + scratch / "my m.tar.gz'"));
}

TEST_F(Tools, AHeaderThatClaimsTooMuchTakesNoMemory) {
  EXPECT_TRUE(contains(refusal_under_a_cap(column("a", "1 1 1\n", 2'000'000'000)),
                       "line 2: the file is cut short"));
  EXPECT_TRUE(contains(refusal_under_a_cap(save(scratch / "wide",
                                                "%%MatrixMarket matrix coordinate real general\n"
                                                "1 200000000 1\n1 1 1\n")),
                       "declares 200,000,000 columns"));
  // Compressed, the claim is within what the file could hold.
  EXPECT_TRUE(
      contains(refusal_under_a_cap(gzipped(
                   "t\n1 1 1 1\nRUA 9 1 90000000\n(2I9) (1I2) (1F2.0)\n 1 90000001\n 1\n", "x\n")),
               "line 7: cannot read the row indices"));
}

TEST_F(Tools, AStreamThatNeverBecomesAMatrixIsRefused) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  EXPECT_TRUE(contains(refusal_under_a_cap(gzipped("", std::string(1, '\0'))), "not plain text"));
  EXPECT_TRUE(contains(refusal_under_a_cap(gzipped("", "a")), "longer than the limit"));
  EXPECT_TRUE(contains(refusal_under_a_cap(gzipped("", "    \n")), "this is no matrix"));
  EXPECT_TRUE(contains(refusal_under_a_cap(gzipped(banner, "% more\n")), "this is no matrix"));
}

}  // namespace
}  // namespace toy::test
