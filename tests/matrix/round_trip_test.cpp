// Seeded property tests, and the exact bytes of the output format.
#include <zlib.h>

#include <cmath>
#include <cstring>

#include "common/files.hpp"
#include "common/format.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "matrix/recipe.hpp"
#include "matrix/write.hpp"
#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

std::string text_of(const Matrix& matrix, const std::string& title = "title") {
  const ScratchFolder scratch;
  OutputFile file(scratch / "matrix");
  write_matrix(file, matrix, matrix.values(), title);
  return read_text(file.name());
}

Matrix random_matrix(Random& random) {
  const Index columns = 1 + random.below(40);
  return generate(parse_recipe(format("skewed:columns={},empty={},nonzeros={},rows={},seed={}",
                                      columns, random.below(columns), random.below(400),
                                      400 << random.below(20), random.below(1000))));
}

// Lays out numbers as Fortran does, `per_line` fields of `width` on a line.
std::string block_of(const std::vector<std::string>& numbers, std::size_t per_line,
                     std::size_t width, const std::string& line_end) {
  std::string text;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    text += format("{:>{}}{}", numbers[i], width,
                   (i + 1) % per_line == 0 || i + 1 == numbers.size() ? line_end : "");
  }
  return text;
}

std::string random_harwell_boeing(const Matrix& matrix, Random& random) {
  std::array<std::vector<std::string>, 3> blocks;
  for (Index j = 0; j <= matrix.columns(); ++j)
    blocks[0].push_back(std::to_string(matrix.column_start()[j] + 1));
  const char* exponent = std::array{"e", "E", "D", "d", ""}[random.below(5)];
  for (const auto& [row, column, value] : triples_of(matrix)) {
    blocks[1].push_back(std::to_string(row));
    blocks[2].push_back(replaced(format("{:.16e}", value), "e", exponent));
  }
  const std::string line_end = std::array{"\n", "\r\n", "  \n"}[random.below(3)];
  std::string formats;
  std::string data;
  for (const auto& block : blocks) {
    std::size_t width = 1;
    for (const std::string& number : block) width = std::max(width, number.size());
    const std::size_t gap = random.below(4);  // 0: the fields touch
    const std::size_t per_line = 1 + random.below(12);
    // Like SciPy, some writers declare a width that they do not keep to.
    const std::size_t declared = width + gap + (gap > 0 && random.below(3) == 0 ? 1 : 0);
    formats += &block == &blocks[2]
                   ? format("({}{}D{}.16)", random.below(2) == 0 ? "1P," : "", per_line, declared)
                   : format("({}I{})  ", per_line, declared);
    data += block_of(block, per_line, width + gap, line_end);
  }
  return format("title{0} 1 1 1 1{0}rua {1} {2} {3} 0{0}{4}{0}{5}", line_end, matrix.rows(),
                matrix.columns(), matrix.nonzeros(), formats, data);
}

std::string shuffled_matrix_market(const Matrix& matrix, Random& random) {
  Triples triples = triples_of(matrix);
  std::string text = format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                            matrix.rows(), matrix.columns(), triples.size());
  for (; !triples.empty(); triples.pop_back()) {
    std::swap(triples.back(), triples[random.below(triples.size())]);
    const auto [row, column, value] = triples.back();
    text += format("{} {} {}\n", row, column, value);
  }
  return text;
}

TEST(Write, GivesExactlyTheDocumentedLayout) {
  const Matrix matrix = parse_text(
      "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 5\n2 1 -1e-300\n1 2 -inf\n2 2 "
      "-nan\n");
  EXPECT_EQ(text_of(matrix, title_of({Type::float64, Op::add, 4})),
            "mytoy double add 4                                                      MYTOY   \n"
            "             6             1             1             4             0\n"
            "RUA                        2             2             4             0\n"
            "(10I8)          (10I8)          (1E25.16)           \n"
            "       1       3       5\n"
            "       1       2       1       2\n"
            "   5.0000000000000000E+00\n"
            " -1.0000000000000000E-300\n"
            "                     -INF\n"
            "                      NAN\n");
}

TEST(Write, WidensIntegersBeforeTheyTouchAndNamesTheType) {
  const std::string text = text_of(parse_text(
      "%%MatrixMarket matrix coordinate pattern general\n10000000 1 2\n9999999 1\n10000000 1\n"));
  EXPECT_TRUE(contains(text, "(10I8)          (8I9) "));
  EXPECT_TRUE(contains(text, "\n  9999999 10000000\n"));
  EXPECT_TRUE(contains(text, "\nRRA "));
  EXPECT_TRUE(contains(
      text_of(parse_text("%%MatrixMarket matrix array real skew-symmetric\n1 1\n")), "\nRZA "));
}

TEST(RoundTrip, AnyBitsComeBack) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    Matrix matrix = trial == 0 ? load_matrix("skewed:nonzeros=300k") : random_matrix(random);
    for (double& value : matrix.entries.value) {
      const std::uint64_t bits =
          random.bits() & (random.below(8) == 0 ? 0x800F'FFFF'FFFF'FFFF : ~0ULL);
      std::memcpy(&value, &bits, sizeof value);
      if (std::isnan(value)) value = random.below(2) == 0 ? -0.0 : HUGE_VAL;
    }
    const std::string text = text_of(matrix);
    const Matrix back = parse_text(text);
    ASSERT_TRUE(triples_of(back) == triples_of(matrix)) << trial;
    ASSERT_TRUE(text_of(back) == text) << trial;  // which also tells -0 from 0
  }
}

TEST(RoundTrip, EveryLegalLayoutReadsTheSame) {
  Random random(2);
  for (int trial = 0; trial < 1500; ++trial) {
    const Matrix matrix = random_matrix(random);
    const std::string text = trial % 10 == 0 ? shuffled_matrix_market(matrix, random)
                                             : random_harwell_boeing(matrix, random);
    SCOPED_TRACE(text);
    ASSERT_TRUE(triples_of(parse_text(text)) == triples_of(matrix));
  }
}

TEST(RoundTrip, ADamagedNumberDeepInAFileIsRefused) {
  const std::string text = text_of(load_matrix("uniform:columns=9,nonzeros=100,rows=9000"));
  const std::size_t index = text.find('\n', text.size() - 2600 - 250) + 1;
  const std::size_t value = text.size() - 260;
  for (const auto& [at, damage] :
       std::vector<std::pair<std::size_t, std::string>>{{index, "    1x34"},
                                                        {index, "   -1234"},
                                                        {index, "    1:34"},
                                                        {value, " --1."},
                                                        {value, "-  1."},
                                                        {value + 9, "x"}}) {
    const std::string damaged = std::string(text).replace(at, damage.size(), damage);
    EXPECT_TRUE(contains(error_of([&] { parse_text(damaged); }), "sample, line")) << damage;
  }
}

TEST(Gzip, IsKnownByContentAndMustBeWhole) {
  const ScratchFolder scratch;
  const Matrix matrix = load_matrix("banded:nonzeros=20k");
  const std::string text = text_of(matrix);
  gzFile file = gzopen((scratch / "matrix.txt").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  EXPECT_TRUE(triples_of(read_matrix(scratch / "matrix.txt")) == triples_of(matrix));

  std::string bytes = read_text(scratch / "matrix.txt");
  EXPECT_TRUE(contains(
      error_of([&] { read_matrix(save(scratch / "cut", bytes.substr(0, bytes.size() - 3))); }),
      "cut short"));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_TRUE(
      contains(error_of([&] { read_matrix(save(scratch / "flipped", bytes)); }), "damaged"));
}

}  // namespace
}  // namespace toy::test
