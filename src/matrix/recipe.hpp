// Matrices made in memory from a line such as skewed:columns=4000,nonzeros=64M,seed=1.
// Only integer arithmetic is used, so a recipe gives the same matrix everywhere. Records and
// handouts name recipes: what an existing one gives must never change.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "matrix/matrix.hpp"

namespace toy {

struct Recipe {
  enum class Kind { uniform, banded, skewed, ragged, grid, dense, picture };
  std::string text;
  Kind kind = Kind::uniform;
  Index columns = 1000;
  Index nonzeros = 100'000;
  Index rows = 0;   // 0: as many as the columns, or as the longest column needs
  Index empty = 0;  // columns that are left without entries on purpose
  Index full = 0;   // columns with an entry in every row
  Index reach = 0;  // how far from the diagonal a column's rows lie. 0: anywhere
  Index seed = 1;

  // A grid has a column for each point, with entries for that point and its neighbours.
  Index side = 100;
  Index points = 5;
  bool is_cube() const { return points == 7 || points == 27; }
  bool has_corners() const { return points == 9 || points == 27; }

  Index bits = 53;  // of a dense matrix's values, from the first that is set

  Index width = 320;  // of a picture
  Index height = 240;
  Index channels = 3;
};

// True for "word:..." or the bare name of a kind, unless a file has that name.
bool is_recipe(const std::string& input);

Recipe parse_recipe(const std::string& text);  // throws InputError
Matrix generate(const Recipe& recipe);
Matrix test_picture(const Recipe& recipe);  // for generate()

// The matrix has `empty` empty columns. Unless the recipe asks for them, this says so.
std::string empty_columns_warning(const Recipe& recipe, Index empty);

// A matrix whose columns have these lengths, in an order that the seed chooses.
Matrix generate_columns(std::vector<Index> lengths, Index seed);

}  // namespace toy
