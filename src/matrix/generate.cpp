// The matrix of a recipe: first the columns' lengths, then their rows and values.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/recipe.hpp"

namespace toy {
namespace {

__extension__ using Wide = __int128;

template <typename T>
void shuffle(std::vector<T>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

// Each column's share of the nonzeros, for the `count` columns that are neither empty nor full.
std::vector<Index> weights_for(const Recipe& recipe, Index count, Random& random) {
  std::vector<Index> weights(count, 1);
  if (recipe.kind == Recipe::Kind::skewed) {  // Zipf's law
    for (Index rank = 0; rank < count; ++rank) weights[rank] = (Index{1} << 50) / (rank + 4);
    shuffle(weights, random);
  } else if (recipe.kind == Recipe::Kind::banded) {  // the corners clip the band
    Index reach = 0;
    for (Index held = count; held < recipe.nonzeros && reach < count - 1;) {
      held += 2 * (count - ++reach);
    }
    for (Index j = 0; j < count; ++j) {
      weights[j] = std::min(j, reach) + 1 + std::min(count - 1 - j, reach);
    }
  }
  return weights;
}

// Deals out exactly `nonzeros`, heaviest column first, so that what a full column cannot take
// goes to the lighter ones.
std::vector<Index> deal(Index nonzeros, const std::vector<Index>& weights, Index most) {
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
  Wide weight_left = std::accumulate(weights.begin(), weights.end(), Wide{0});
  std::vector<Index> lengths(weights.size());
  for (const std::size_t j : order) {
    const Wide share = (Wide{nonzeros} * weights[j] + weight_left - 1) / weight_left;
    lengths[j] = std::min(static_cast<Index>(share), most);
    nonzeros -= lengths[j];
    weight_left -= weights[j];
  }
  return lengths;
}

// Pairs of columns share their entries anew, at random, which keeps the sum.
void make_ragged(std::vector<Index>& lengths, Index most, Random& random) {
  for (std::size_t j = 1; j < lengths.size(); j += 2) {
    const Index both = lengths[j - 1] + lengths[j];
    const Index least = std::max<Index>(both - most, 0);
    lengths[j] = least + random.below(both - 2 * least + 1);
    lengths[j - 1] = both - lengths[j];
  }
  shuffle(lengths, random);
}

std::vector<Index> lengths_for(const Recipe& recipe) {
  Random random(recipe.seed);
  const Index most = recipe.rows > 0 ? recipe.rows : max_count;
  // A caller may have lowered the nonzeros, and then no column is full.
  const Index full = recipe.full * recipe.rows <= recipe.nonzeros ? recipe.full : 0;
  std::vector<Index> dealt =
      deal(recipe.nonzeros - full * recipe.rows,
           weights_for(recipe, recipe.columns - recipe.empty - full, random), most);
  if (recipe.kind == Recipe::Kind::ragged) make_ragged(dealt, most, random);

  constexpr Index to_be_dealt = -1;
  std::vector<Index> lengths(recipe.columns, to_be_dealt);
  std::fill_n(std::fill_n(lengths.begin(), recipe.empty, 0), full, recipe.rows);
  shuffle(lengths, random);
  auto next = dealt.begin();
  for (Index& length : lengths) {
    if (length == to_be_dealt) length = *next++;
  }
  return lengths;
}

// Either sign, from 2^10 up to 2^20, and by default with every bit of the mantissa in use: no
// shortcut gives the same results, and ints survive several divisions by 3.
double value_from(std::uint64_t bits, Index bits_in_use) {
  const std::uint64_t sign_and_mantissa = 0x800F'FFFF'FFFF'FFFF & ~0ULL << (53 - bits_in_use);
  const std::uint64_t exponent = 1023 + 10 + ((bits >> 52) & 0x7FF) % 10;
  bits = (bits & sign_and_mantissa) | exponent << 52;
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

void fill_values(const Recipe& recipe, Matrix& matrix, Index begin, Index end) {
  const std::uint64_t value_seed = random_at(~recipe.seed, 0);
  for (Index k = begin; k < end; ++k)
    matrix.entries.value[k] = value_from(random_at(value_seed, k), recipe.bits);
}

// The number of neighbouring rows among which a column's entries lie.
Index window_for(const Recipe& recipe, Index length, Index rows) {
  if (recipe.kind == Recipe::Kind::banded) return length;
  return recipe.reach > 0 ? std::clamp(2 * recipe.reach + 1, length, rows) : rows;
}

void fill_rows(const Recipe& recipe, Matrix& matrix, Index begin, Index end) {
  const std::uint64_t row_seed = random_at(~recipe.seed, 1);
  const Index* start = matrix.column_start();
  for (Index j = column_of(matrix, begin), k = begin; k < end; ++j) {
    const Index length = start[j + 1] - start[j];
    if (length == 0) continue;
    // The window is around the diagonal, and each entry has a stretch of it to itself.
    const Index window = window_for(recipe, length, matrix.rows());
    const Index stretch = window / length;
    const auto diagonal = static_cast<Index>(Wide{j} * matrix.rows() / matrix.columns());
    const Index top = std::clamp<Index>(diagonal - window / 2, 0, matrix.rows() - window) +
                      Random(row_seed + j).below(window - stretch * length + 1);
    for (; k < std::min(end, start[j + 1]); ++k) {
      const auto within = static_cast<Index>((Wide{random_at(row_seed, k)} * stretch) >> 64);
      matrix.entries.row[k] = top + (k - start[j]) * stretch + within;
    }
  }
}

// All but the rows.
Matrix matrix_with_values(const Recipe& recipe, Index rows, const std::vector<Index>& lengths) {
  Matrix matrix;
  matrix.title = recipe.text;
  matrix.source = "recipe, real";
  matrix.entries = allocate_entries(rows, static_cast<Index>(lengths.size()),
                                    std::accumulate(lengths.begin(), lengths.end(), Index{0}));
  std::partial_sum(lengths.begin(), lengths.end(), matrix.entries.start.data() + 1);
  parallel_for(matrix.nonzeros(), 1 << 18,
               [&](Index begin, Index end) { fill_values(recipe, matrix, begin, end); });
  return matrix;
}

Matrix matrix_of(const Recipe& recipe, const std::vector<Index>& lengths) {
  const Index longest = *std::max_element(lengths.begin(), lengths.end());
  Matrix matrix = matrix_with_values(
      recipe, recipe.rows > 0 ? recipe.rows : std::max(recipe.columns, longest), lengths);
  parallel_for(matrix.nonzeros(), 1 << 18,
               [&](Index begin, Index end) { fill_rows(recipe, matrix, begin, end); });
  return matrix;
}

// Calls visit(number) for a grid's point and each of its neighbours, in rising order.
template <typename Visit>
void visit_stencil(const Recipe& grid, Index point, Visit visit) {
  const Index side = grid.side;
  const Index layers = grid.is_cube() ? side : 1;
  const std::array<Index, 3> at{point % side, point / side % side, point / side / side};
  const auto first = [&](int axis) { return std::max<Index>(at[axis] - 1, 0); };
  for (Index z = first(2); z < std::min(at[2] + 2, layers); ++z) {
    for (Index y = first(1); y < std::min(at[1] + 2, side); ++y) {
      for (Index x = first(0); x < std::min(at[0] + 2, side); ++x) {
        const Index steps = std::abs(x - at[0]) + std::abs(y - at[1]) + std::abs(z - at[2]);
        if (steps <= 1 || grid.has_corners()) visit((z * side + y) * side + x);
      }
    }
  }
}

Matrix grid_of(const Recipe& grid) {
  std::vector<Index> lengths(grid.columns);
  parallel_for(grid.columns, 1 << 15, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) visit_stencil(grid, j, [&](Index) { ++lengths[j]; });
  });
  Matrix matrix = matrix_with_values(grid, grid.columns, lengths);
  parallel_for(grid.columns, 1 << 15, [&](Index begin, Index end) {
    Index k = matrix.column_start()[begin];
    for (Index j = begin; j < end; ++j)
      visit_stencil(grid, j, [&](Index row) { matrix.entries.row[k++] = row; });
  });
  return matrix;
}

}  // namespace

Matrix generate(const Recipe& recipe) {
  // Dealing takes three more numbers for each column.
  require_host_memory(matrix_bytes(4 * recipe.columns, recipe.nonzeros),
                      format("recipe {}: it", printable(recipe.text)));
  if (recipe.kind == Recipe::Kind::grid) return grid_of(recipe);
  if (recipe.kind == Recipe::Kind::picture) return test_picture(recipe);
  if (recipe.kind == Recipe::Kind::dense)
    return matrix_of(recipe, std::vector<Index>(recipe.columns, recipe.rows));
  return matrix_of(recipe, lengths_for(recipe));
}

Matrix generate_columns(std::vector<Index> lengths, Index seed) {
  Random random(seed);
  shuffle(lengths, random);
  Recipe recipe;
  recipe.columns = static_cast<Index>(lengths.size());
  recipe.seed = seed;
  return matrix_of(recipe, lengths);
}

}  // namespace toy
