#include "matrix/recipe.hpp"

#include "support/checks.hpp"
#include "support/matrices.hpp"

namespace toy::test {
namespace {

// The files were written once, so this fails if a recipe ever gives something else, anywhere.
TEST(Recipe, EachShippedMatrixIsWhatItsTitleGenerates) {
  for (const char* name : {"samplematrix", "uniform", "banded", "fewlong"}) {
    const Matrix shipped = read_matrix(std::string("sparsematrices/") + name + ".rua");
    EXPECT_TRUE(triples_of(shipped) ==
                triples_of(load_matrix(shipped.title.substr(0, shipped.title.find(' ')))))
        << name;
  }
}

TEST(Recipe, GivesExactlyTheSizeAskedForWithAscendingRows) {
  for (const std::string kind : {"uniform", "banded", "skewed", "ragged"}) {
    for (const Index nonzeros : {0, 1, 999, 4000}) {
      Matrix matrix = generate(parse_recipe(
          kind + ":columns=50,empty=10,rows=100,nonzeros=" + std::to_string(nonzeros)));
      const Triples before = triples_of(matrix);
      sort_and_sum(matrix);
      EXPECT_EQ(triples_of(matrix), before);
      EXPECT_EQ(matrix.nonzeros(), nonzeros);
      EXPECT_GE(column_lengths(matrix).empty, 10);
      for (const auto& [row, column, value] : before) ASSERT_TRUE(row >= 1 && row <= 100);
    }
  }
}

TEST(Recipe, KindsHaveTheirShapes) {
  const ColumnLengths uniform = column_lengths(load_matrix("uniform:columns=10,nonzeros=1Ki"));
  EXPECT_EQ(uniform.shortest, 102);
  EXPECT_EQ(uniform.longest, 103);
  const ColumnLengths skewed = column_lengths(load_matrix("skewed"));
  EXPECT_GT(skewed.longest, 100 * skewed.median);
  for (const auto& [row, column, value] :
       triples_of(load_matrix("banded:columns=100,nonzeros=494"))) {
    ASSERT_LE(std::abs(row - column), 2);
  }
  EXPECT_NE(values_of(load_matrix("uniform:columns=3,nonzeros=9,seed=1")),
            values_of(load_matrix("uniform:columns=3,nonzeros=9,seed=2")));
}

TEST(Recipe, AGridJoinsEachPointToItsNeighboursAndToNoOther) {
  for (const int points : {5, 9, 7, 27}) {
    for (const Index side : {1, 2, 5}) {
      const Recipe recipe =
          parse_recipe("grid:side=" + std::to_string(side) + ",points=" + std::to_string(points));
      const Matrix matrix = generate(recipe);
      ASSERT_EQ(matrix.columns(), side * side * (points == 5 || points == 9 ? 1 : side));
      EXPECT_EQ(matrix.nonzeros(), recipe.nonzeros);
      std::vector<Index> rows;
      for (Index j = 0; j < matrix.columns(); ++j) {
        ASSERT_EQ(matrix.column_start()[j], static_cast<Index>(rows.size()));
        for (Index i = 0; i < matrix.rows(); ++i) {
          const Index x = std::abs(i % side - j % side);
          const Index y = std::abs(i / side % side - j / side % side);
          const Index z = std::abs(i / side / side - j / side / side);
          if ((points < 9 ? x + y + z : std::max({x, y, z})) <= 1) rows.push_back(i);
        }
      }
      EXPECT_EQ(std::vector<Index>(matrix.row_of(), matrix.row_of() + matrix.nonzeros()), rows);
    }
  }
}

TEST(Recipe, RaggedLengthsRunFromZeroToTwiceTheMeanWithoutAWarning) {
  const Recipe recipe = parse_recipe("ragged:columns=1000,nonzeros=2000");
  const ColumnLengths lengths = column_lengths(generate(recipe));
  EXPECT_EQ(lengths.longest, 4);
  EXPECT_NEAR(lengths.empty, 200, 50);
  EXPECT_EQ(empty_columns_warning(recipe, lengths.empty), "");
}

TEST(Recipe, FullColumnsHaveEveryRowAndTheOthersKeepWithinTheirReach) {
  const Matrix matrix = load_matrix("uniform:columns=500,nonzeros=3488,full=3,reach=10");
  int full = 0;
  for (Index j = 0; j < matrix.columns(); ++j) {
    const Index* first = matrix.row_of() + matrix.column_start()[j];
    const Index length = matrix.column_start()[j + 1] - matrix.column_start()[j];
    if (length == 500) {
      ++full;
      for (Index i = 0; i < length; ++i) ASSERT_EQ(first[i], i);
      continue;
    }
    ASSERT_EQ(length, 4);
    const Index middle = std::clamp<Index>(j, 10, 489);
    EXPECT_TRUE(first[0] >= middle - 10 && first[3] <= middle + 10) << j;
  }
  EXPECT_EQ(full, 3);
}

TEST(Recipe, MistakesAreNamed) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"random:columns=4", "must start with uniform:"},
           {"uniform:cols=4", "\"cols\" is not a setting"},
           {"uniform:nonzeros=1,000", "without commas"},
           {"uniform:nonzeros=1.5M", "whole number"},
           {"uniform:seed=1,seed=2", "twice"},
           {"uniform:columns=0", "at least one column"},
           {"uniform:columns=2,rows=2,nonzeros=5", "cannot hold"},
           {"uniform:columns=9,full=10", "fewer columns than"},
           {"uniform:full=2,nonzeros=1999", "need more nonzeros"},
           {"banded:reach=3", "\"reach\" is not a setting"},
           {"grid:nonzeros=1M", "choose from points, seed, side"},
           {"dense:columns=0", "at least 1"},
           {"dense:columns=2M", "more than 1000G"},
           {"dense:bits=54", "from 1 to 53"},
           {"picture:channels=5", "1 for grey or 3 for colour"},
           {"picture:height=0", "at least 1"},
           {"picture:width=2M", "at most 1M pixels"},
           {"picture:rows=9", "choose from channels, height, seed, width"},
           {"grid:points=6", "5 or 9"},
           {"grid:side=0", "at least 1"},
           {"grid:side=1000G,points=27", "more than 1000G"},
           {"uniform:nonzeros=1000G", "of host memory"},
           {"missing.rua", "cannot read missing.rua"}}) {
    EXPECT_TRUE(contains(error_of([&] { load_matrix(mistake.first); }), mistake.second));
  }
}

}  // namespace
}  // namespace toy::test
