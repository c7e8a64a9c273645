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
  for (const std::string kind : {"uniform", "banded", "skewed"}) {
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

TEST(Recipe, MistakesAreNamed) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"random:columns=4", "must start with uniform:"},
           {"uniform:cols=4", "\"cols\" is not a setting"},
           {"uniform:nonzeros=1,000", "without commas"},
           {"uniform:nonzeros=1.5M", "whole number"},
           {"uniform:seed=1,seed=2", "twice"},
           {"uniform:columns=0", "at least one column"},
           {"uniform:columns=2,rows=2,nonzeros=5", "cannot hold"},
           {"uniform:nonzeros=1000G", "of host memory"},
           {"missing.rua", "cannot read missing.rua"}}) {
    EXPECT_TRUE(contains(error_of([&] { load_matrix(mistake.first); }), mistake.second));
  }
}

}  // namespace
}  // namespace toy::test
