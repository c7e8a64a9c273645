// The picture of a recipe. Its sharp edges and thin lines show what a filter does. Its grain makes
// neighbouring pixels differ everywhere, so that a wrong index changes the result.
#include <algorithm>

#include "common/parallel.hpp"
#include "common/random.hpp"
#include "matrix/picture.hpp"
#include "matrix/recipe.hpp"

namespace toy {
namespace {

// From 20 to 235: rings in the middle, and a chessboard below a ramp around them.
Index shade_at(const Recipe& recipe, Index x, Index y, Index channel) {
  if (channel == recipe.channels - 1 && recipe.channels % 2 == 0) return 235;  // alpha
  const Index from_middle_x = 2 * x - recipe.width;
  const Index from_middle_y = 2 * y - recipe.height;
  const Index diameter = std::min(recipe.width, recipe.height) * 3 / 4 + 1;
  const Index ring =
      (from_middle_x * from_middle_x + from_middle_y * from_middle_y) * 12 / (diameter * diameter);
  if (ring < 12) return ring % 2 == 1 ? 20 : ring / 2 % 3 == channel ? 110 : 235;
  if (from_middle_y > 0) return (x / 12 + y / 12) % 2 == 0 ? 50 : 205;
  if ((x + y) % 20 == 0) return 235;
  const Index ramp = 130 * x / recipe.width;
  return channel == 0 ? 40 + ramp : channel == 1 ? 90 : 170 - ramp;
}

}  // namespace

Matrix test_picture(const Recipe& recipe) {
  Matrix picture = blank_picture(recipe.width, recipe.height, recipe.channels);
  picture.title = recipe.text;
  picture.source = "recipe, picture";
  const std::uint64_t seed = random_at(~recipe.seed, 0);
  parallel_for(recipe.width, 64, [&](Index begin, Index end) {
    for (Index k = begin * picture.rows(); k < end * picture.rows(); ++k) {
      const Index row = picture.row_of()[k];
      const Index shade =
          shade_at(recipe, k / picture.rows(), row % recipe.height, row / recipe.height);
      const Index grain = static_cast<Index>(random_at(seed, k) % 41) - 20;
      picture.entries.value[k] = static_cast<double>(shade + grain);
    }
  });
  return picture;
}

}  // namespace toy
