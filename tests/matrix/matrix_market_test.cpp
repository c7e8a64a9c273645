#include <cmath>

#include "common/strings.hpp"
#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

const std::string banner = "%%MatrixMarket matrix ";
const std::string market =
    banner + "coordinate real general\n% año\n2 3 3\n2 3 -1.5\n1 3 inf\n2 1 7\n";

TEST(MatrixMarket, ReadsAFileHoweverItWasSaved) {
  for (const std::string& text :
       {market, as_utf16(market), as_utf16(market, true), replaced(market, "\n", "\r\n"),
        replaced(market, "\n", "\r"), replaced(market, "\n", " \n\n  "), "\xEF\xBB\xBF\n" + market,
        replaced(market, " ", "\t"),
        replaced(market, "%%MatrixMarket matrix", "%matrixmarket MATRIX"),
        replaced(market, "-1.5", "-.15D+1 % a comment"), market.substr(0, market.size() - 1)}) {
    SCOPED_TRACE(text);
    EXPECT_EQ(triples_of(parse_text(text)), (Triples{{2, 1, 7}, {1, 3, HUGE_VAL}, {2, 3, -1.5}}));
  }
}

TEST(MatrixMarket, ArraysAndPatternsHoldWhatTheFileStores) {
  EXPECT_EQ(triples_of(parse_text(banner + "array integer general\n1 2\n0\n5\n")),
            (Triples{{1, 1, 0}, {1, 2, 5}}));
  EXPECT_EQ(triples_of(parse_text(banner + "array real symmetric\n2 2\n1\n2\n3\n")),
            (Triples{{1, 1, 1}, {2, 1, 2}, {2, 2, 3}}));
  EXPECT_EQ(triples_of(parse_text(banner + "array real skew-symmetric\n3 3\n1\n2\n3\n")),
            (Triples{{2, 1, 1}, {3, 1, 2}, {3, 2, 3}}));
  EXPECT_EQ(triples_of(parse_text(banner + "coordinate pattern symmetric\n2 2 2\n1 2\n2 1\n")),
            (Triples{{2, 1, 1}, {1, 2, 1}}));
  EXPECT_EQ(parse_text(banner + "coordinate real general\n3 4 0\n").columns(), 4);
}

TEST(MatrixMarket, SumsDuplicatesInTheFilesOrder) {
  EXPECT_EQ(triples_of(parse_text(banner +
                                  "coordinate real general\n1 1 3\n1 1 1e16\n1 1 -1e16\n1 1 1\n")),
            (Triples{{1, 1, 1}}));
}

TEST(MatrixMarket, SortsAMatrixWithMoreRowsThanAnyMemoryHolds) {
  const Matrix matrix =
      parse_text(banner +
                 "coordinate real general\n1000000000000 2 5\n"
                 "1000000000000 2 1\n7 2 -0.0\n7 1 3\n1000000000000 2 4\n8 1 0\n");
  EXPECT_EQ(triples_of(matrix), (Triples{{7, 1, 3}, {8, 1, 0}, {7, 2, 0}, {max_count, 2, 5}}));
  EXPECT_TRUE(std::signbit(matrix.values()[2]));
  EXPECT_EQ(matrix.duplicates_summed, 1);
}

TEST(MatrixMarket, TakesManyEmptyColumnsUpToTheLimitIfTheyFit) {
  const std::string wide = replaced(market, "2 3 3", "2 10000300 3");
  EXPECT_EQ(parse_text(wide).columns(), 10'000'300);
  EXPECT_TRUE(contains(error_of([&] { parse_text(wide, 1e6); }), "of memory"));
  EXPECT_TRUE(
      contains(error_of([&] { parse_text(replaced(wide, "300", "301")); }), "The limit is"));
}

TEST(MatrixMarket, RefusesWithTheLineAndTheCause) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"real", "complex", "sample, line 1: complex"},
           {"general", "", "line 1: unknown matrix type"},
           {"general", "symmetric", "line 3: a symmetric matrix must be square"},
           {"2 3 3", "2 3 4", "ends after 3 of its 4 entries"},
           {"2 3 3", "2 3 2", "line 6: there are more entries than the 2 declared"},
           {"2 3 3", "2 3 900000000000", "line 3: the file is cut short, or its header is wrong"},
           {"2 3 3", "2 200000000 3", "line 3: the header declares 200,000,000 columns"},
           {"2 1 7", "0 1 7",
            "line 6: row index 0 is out of range: it must be from 1 to 2. This format counts from "
            "1"},
           {"2 1 7", "2 4 7", "line 6: column index 4"},
           {"2 1 7", "2 1", "line 6: the line is cut short"},
           {"2 1 7", "2 1 7 0.5", "line 6: the line holds more"},
           {"-1.5", "-1,5", "line 4: \"-1,5\" is not a number: use a decimal point"}}) {
    const std::string text = replaced(market, from, to);
    EXPECT_TRUE(contains(error_of([&] { parse_text(text); }), message));
  }
}

}  // namespace
}  // namespace toy::test
