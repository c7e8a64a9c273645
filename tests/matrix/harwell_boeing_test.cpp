#include <cmath>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "matrix/numbers.hpp"
#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

const Triples expected{{1, 1, 1.5}, {3, 1, -2.25}, {2, 2, 4}, {1, 3, -0.5}, {3, 3, 8}};

std::string file_with(const std::string& value_format, const std::string& values) {
  return "A title\n 4 1 1 2 0\nRUA 3 3 5 0\n(16I5) (16I5) " + value_format +
         "\n    1    3    4    6\n    1    3    2    1    3\n" + values;
}

const std::string clean =
    file_with("(3E12.4)", "  1.5000E+00 -2.2500E+00  4.0000E+00\n -5.0000E-01  8.0000E+00\n");

std::string refusal_of(const std::string& text) {
  return error_of([&] { parse_text(text); });
}

TEST(HarwellBoeing, ReadsValuesInEveryLayout) {
  for (const auto& [format, values] : std::vector<std::pair<std::string, std::string>>{
           {"(5E 9.2)", " 1.50E+00-2.25E+00 4.00E+00-5.00E-01 8.00E+00\n"},
           {"(1P,5d9.2)", " 1.50D 00-2.25d+00 4.00D0  -5.00D-01 8.00D+00\n"},
           {"(5F4.2)", "1.50-225 400-.508.00\n"},
           {"(1P5G6.1)", "  15.0 -22.5  4.E0  -5.0  80.0\n"},
           {"(5E9.3)", " .150+001-.225+001 .400+001-.500+000 .800+001"},
           {"(1X,2F5.2)", "  1.50-2.25\n  4.00-0.50\n  8.00 stale\n"},
           {"(1X,2(F5.2))", "  1.50-2.25\n 4.00-0.50\n 8.00\n"},
           {"(3(1P,E10.2))", "  1.50E+00 -2.25E+00  4.00E+00\n -5.00E-01  8.00E+00-1.234E+00\n"},
           {"(3E10.2)", "1.5       -2.25     4.0\n-0.5      8.0"},
           {"(3E10.2)", "  1.50E+00 -2.25E+00\n  4.00E+00\n -5.00E-01  8.00E+00\n"},
           {"(3E11.2)", "  1.50E+00 -2.25E+00  4.00E+00\n -5.00E-01  8.00E+00"},
           {"(1E5.1)", "1.500000E+00\n-2.25000E+00\n4.000000E+00\n-5.00000E-01\n8.000000E+00\n"},
           {"(5E4.1)", "0.15e1\n-2.25 4\t-.5\n+8\n"},
           {"(2E8.2)", format("{:<72}CARD0001\n{:<72}CARD0002\n    8.00\n", "    1.50   -2.25",
                              "    4.00   -0.50")}}) {
    SCOPED_TRACE(file_with(format, values));
    EXPECT_EQ(triples_of(parse_text(file_with(format, values))), expected);
  }
}

TEST(HarwellBoeing, ReadsAFileHoweverItWasSaved) {
  for (const std::string& text :
       {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
        replaced(clean, "\n", "   \n\n"), "\n\n" + clean, "\xEF\xBB\xBF" + clean,
        as_utf16(replaced(clean, "\n", "\r\n")), replaced(clean, "A title", ""),
        replaced(clean, "A title", "1 2 3 4"),
        replaced(clean, "A title", "Matriz de Raúl, 行列 " + std::string(200, '.')),
        replaced(clean, "A title", "% Ra\xFAl"), replaced(clean, "title", std::string(9, '\0')),
        replaced(clean, "RUA", "  rua"), replaced(clean, "4 1 1 2 0", "9 9 9 9"),
        replaced(clean, "    ", "\t"),
        replaced(clean, "(3E12.4)\n", "(3E12.4) (3E12.4)\nFNN 1 0\n") +
            " 1.0 2.0 3.0\nNotes follow.\n"}) {
    SCOPED_TRACE(text);
    EXPECT_EQ(triples_of(parse_text(text)), expected);
  }
}

TEST(HarwellBoeing, ReadsIntegersThatTouchOrIgnoreTheirWidths) {
  const std::string head = "t\n1 1 1 0\nPUA 999 1 3\n";
  const Triples ones{{99, 1, 1}, {100, 1, 1}, {123, 1, 1}};
  EXPECT_EQ(triples_of(parse_text(head + "(2I1) (3I3)\n14\n 99100123\n")), ones);
  EXPECT_EQ(triples_of(parse_text(head + "(1I8) (9I2)\n 1 4\n99 100 123\n")), ones);
  EXPECT_EQ(triples_of(parse_text(head + "(2I2) (3I4)\n 1 4\n  99 100 123 777\n")), ones);
}

TEST(HarwellBoeing, SortsRowsSumsDuplicatesInOrderAndKeepsZeros) {
  const Matrix matrix = parse_text(
      "t\n1 1 1 1\nRZA 3 3 5\n(4I2) (5I2) (5E7.0)\n 1 5 5 6\n 3 1 3 3 2\n  1.E16    -0.     1. "
      "-1.E16     7.\n");
  EXPECT_EQ(triples_of(matrix), (Triples{{1, 1, 0}, {3, 1, 0}, {2, 3, 7}}));
  EXPECT_TRUE(std::signbit(matrix.values()[0]));
  EXPECT_EQ(matrix.duplicates_summed, 2);
  EXPECT_EQ(matrix.symmetry, Symmetry::skew);
}

TEST(HarwellBoeing, RefusesWithTheLineAndTheCause) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"RUA", "CUA", "sample, line 3: complex"},
           {"RUA", "RUE", "line 3: elemental"},
           {"RUA", "XYZ", "line 3: unknown matrix type"},
           {"RUA 3 3", "RSA 4 3", "must be square"},
           {"RUA 3 3 5", "RUA 3 3 5000000000",
            "line 3: the file is cut short, or its header is wrong"},
           {"RUA 3 3", "RUA 2000000000000 3", "the limit is"},
           {"RUA 3 3 5", "RUA 3 3 4", "line 5: the column pointers count 5 entries, more than"},
           {"(3E12.4)", "(3A12)", "line 4: cannot understand"},
           {"(3E12.4)", "(999(999(999(9E9.1))))", "line 4: cannot understand"},
           {"    3    4    6", "    4    3    6", "line 5: the column pointers go backwards"},
           {"    2    1    3", "    2    1    4", "line 6: row index 4 is out of range"},
           {"4.0000E+00", "4,0000E+00", "line 7: cannot read the values"},
           {"  4.0000E+00", "************", "is not a number"},
           {" -5.0000E-01  8.0000E+00\n", "", "ends after 3 of its 5 values"},
           {" -2.2500E+00", "", "ends after 4 of its 5 values"},
           {"A title\n 4 1 1 2 0", "x,y\n1,2", "neither Matrix Market"}}) {
    EXPECT_TRUE(contains(refusal_of(replaced(clean, from, to)), message));
  }
}

TEST(HarwellBoeing, RefusesALineOfNumbersThatIsDoubledOrAdded) {
  const std::string with_right_side =
      replaced(clean, "(3E12.4)\n", "(3E12.4) (3E12.4)\nFNN 1 0\n") +
      "  1.0000E+00  2.0000E+00  3.0000E+00\n";
  const std::string pattern = "t\n1 1 1 0\nPUA 3 2 4\n(3I2) (2I2)\n 1 3 5\n 1 2\n 1 3\n";
  for (const std::string& right : {clean, with_right_side, pattern}) {
    EXPECT_EQ(refusal_of(right + "\nWritten in 2014.\n"), "no error");
    const std::vector<std::string> lines = split(right, '\n');
    for (std::size_t i = right == with_right_side ? 5 : 4; i < lines.size(); ++i) {
      std::vector<std::string> doubled = lines;
      doubled[i] += '\n' + lines[i];
      EXPECT_TRUE(contains(refusal_of(join(doubled, "\n") + '\n'), "sample, line")) << lines[i];
    }
  }
  EXPECT_TRUE(contains(refusal_of(clean + "9\n"), "line 9: there are more values than the 5"));
  EXPECT_TRUE(contains(refusal_of(file_with("(5F4.1)", " 1.5-2.0 4.0-0.5 8.0 9.0\n")), "line 7"));
}

// SciPy declares one column more than it writes, and a third digit then uses up the gap.
TEST(HarwellBoeing, ReadsLongExponentsThatTouchTheNextValue) {
  EXPECT_EQ(values_of(parse_text(
                file_with("(3E10.2)", " 1.50E+120-2.25E-130-4.00E+00\n-5.00E-300 8.00E+00\n"))),
            (std::vector{1.5e120, -2.25e-130, -4.0, -5e-300, 8.0}));
}

TEST(HarwellBoeing, KeepsCountOfLinesThatTogetherAreAsLongAsARegularOne) {
  const std::string start = "  1.50E+00\n -2.25E+00\n  4.00E+00\n";
  EXPECT_EQ(triples_of(parse_text(file_with("(1E10.2)", start + " -.5\n  8.0\n"))), expected);
  EXPECT_TRUE(
      contains(refusal_of(file_with("(1E10.2)", start + " \n -5.0E-1\n  8.00X+00\n")), "line 12:"));
}

TEST(HarwellBoeing, RefusesAFileCutAnywhere) {
  for (const std::string& whole : {clean, replaced(clean, "(3E12.4)", "(3E13.4)")}) {
    for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
      EXPECT_TRUE(contains(refusal_of(whole.substr(0, size)), "sample, line")) << size;
    }
  }
}

TEST(HarwellBoeing, RefusesWhatCouldBeReadTwoWays) {
  EXPECT_TRUE(
      contains(refusal_of(file_with("(1P,5E20.4)", "15.0 -22.5 40.0 -5.0 80.0\n")), "scaled"));
  EXPECT_TRUE(
      contains(refusal_of(file_with("(2F5.2)", "  150 -225\n4 -0.5 8\n")), "earlier lines keep"));
}

TEST(Numbers, AreRoundedOnceWhateverTheirNotation) {
  EXPECT_EQ(parse_real("0.1500000000000000-100")->value, 1.5e-101);
  EXPECT_EQ(parse_real("12345678901234567", 16, 1)->value, 0.12345678901234567);
  EXPECT_EQ(parse_real("4.9406564584124654D-324")->value, 0x1p-1074);
  EXPECT_EQ(parse_real("-Infinity", 8, 1)->value, -HUGE_VAL);
  for (const char* text : {"", "-", "+-1", "1.5.2", "1.0E", "E5", "1 2", "10-200", "0x10"})
    EXPECT_FALSE(parse_real(text)) << text;
}

}  // namespace
}  // namespace toy::test
