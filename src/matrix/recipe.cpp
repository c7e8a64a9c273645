#include "matrix/recipe.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <vector>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/numbers.hpp"

namespace toy {
namespace {

__extension__ using Wide = __int128;

const std::map<std::string, Recipe::Kind> kinds{
    {"uniform", Recipe::Kind::uniform}, {"banded", Recipe::Kind::banded},
    {"skewed", Recipe::Kind::skewed},   {"ragged", Recipe::Kind::ragged},
    {"grid", Recipe::Kind::grid},       {"dense", Recipe::Kind::dense},
    {"picture", Recipe::Kind::picture}};

std::map<std::string, Index Recipe::*> settings_of(Recipe::Kind kind) {
  if (kind == Recipe::Kind::grid)
    return {{"side", &Recipe::side}, {"points", &Recipe::points}, {"seed", &Recipe::seed}};
  if (kind == Recipe::Kind::dense) {
    return {{"rows", &Recipe::rows},
            {"columns", &Recipe::columns},
            {"bits", &Recipe::bits},
            {"seed", &Recipe::seed}};
  }
  if (kind == Recipe::Kind::picture) {
    return {{"width", &Recipe::width},
            {"height", &Recipe::height},
            {"channels", &Recipe::channels},
            {"seed", &Recipe::seed}};
  }
  std::map<std::string, Index Recipe::*> settings{
      {"columns", &Recipe::columns}, {"nonzeros", &Recipe::nonzeros}, {"rows", &Recipe::rows},
      {"empty", &Recipe::empty},     {"full", &Recipe::full},         {"seed", &Recipe::seed}};
  if (kind != Recipe::Kind::banded) settings["reach"] = &Recipe::reach;
  return settings;
}

[[noreturn]] void refuse(const std::string& recipe, const std::string& cause) {
  throw InputError("recipe " + printable(recipe) + ": " + cause);
}

std::optional<Index> parse_count(std::string_view text) {
  static const std::map<std::string_view, Index> units{
      {"", 1},         {"k", 1000},     {"K", 1000},    {"M", 1'000'000}, {"G", 1'000'000'000},
      {"Ki", 1 << 10}, {"Mi", 1 << 20}, {"Gi", 1 << 30}};
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto number = parse_integer(digits);
  const auto unit = units.find(text.substr(digits.size()));
  if (!number || unit == units.end() || *number > max_count / unit->second) return std::nullopt;
  return *number * unit->second;
}

void read_settings(Recipe& recipe, const std::string& list) {
  const auto keys = settings_of(recipe.kind);
  std::vector<std::string> seen;
  for (const std::string& setting : split(list, ',')) {
    const std::size_t equals = std::min(setting.find('='), setting.size());
    const std::string name(trimmed(std::string_view(setting).substr(0, equals)));
    const auto key = keys.find(name);
    if (key == keys.end()) {
      std::string choices;
      for (const auto& known : keys) choices += known.first + ", ";
      refuse(recipe.text, excerpt(name) + " is not a setting of this kind: choose from " + choices +
                              "and write numbers without commas");
    }
    if (std::count(seen.begin(), seen.end(), name) > 0)
      refuse(recipe.text, name + " is given twice");
    seen.push_back(name);
    const auto count = parse_count(trimmed(setting.substr(std::min(equals + 1, setting.size()))));
    if (!count) {
      refuse(recipe.text,
             name + " must be a whole number up to 1000G, such as 4000, 40k, 64M or 64Mi");
    }
    recipe.*key->second = *count;
  }
}

// A grid's size follows from its side and its points.
void settle_grid(Recipe& grid) {
  if (grid.points != 5 && grid.points != 9 && !grid.is_cube())
    refuse(grid.text, "points must be 5 or 9 for a square, or 7 or 27 for a cube");
  if (grid.side == 0) refuse(grid.text, "side must be at least 1");
  const auto power = [&](Wide base) { return base * base * (grid.is_cube() ? base : 1); };
  const Wide columns = power(grid.side);
  // Without corners, each face of the grid lacks one neighbour for each of its points.
  const Wide nonzeros = grid.has_corners()
                            ? power(3 * grid.side - 2)
                            : grid.points * columns - (grid.points - 1) * (columns / grid.side);
  if (nonzeros > max_count) refuse(grid.text, "so long a side gives more than 1000G nonzeros");
  grid.columns = static_cast<Index>(columns);
  grid.nonzeros = static_cast<Index>(nonzeros);
}

void settle_full(Recipe& recipe, Wide rows, Index columns) {
  if (rows == 0 || columns == 0) refuse(recipe.text, "each side must be at least 1");
  if (rows * columns > max_count) refuse(recipe.text, "so long sides give more than 1000G values");
  recipe.rows = static_cast<Index>(rows);
  recipe.columns = columns;
  recipe.nonzeros = recipe.rows * columns;
}

void settle_dense(Recipe& dense) {
  if (dense.bits < 1 || dense.bits > 53) refuse(dense.text, "bits must be from 1 to 53");
  settle_full(dense, dense.rows > 0 ? dense.rows : dense.columns, dense.columns);
}

void settle_picture(Recipe& picture) {
  if (picture.channels < 1 || picture.channels > 4)
    refuse(picture.text, "channels must be 1 for grey or 3 for colour, or one more for alpha");
  if (std::max(picture.width, picture.height) > 1'000'000)  // as libpng has it
    refuse(picture.text, "a side may have at most 1M pixels");
  settle_full(picture, Wide{picture.height} * picture.channels, picture.width);
}

void settle_columns(Recipe& recipe) {
  if (recipe.empty >= recipe.columns) refuse(recipe.text, "at least one column must not be empty");
  if (recipe.full > recipe.columns - recipe.empty)
    refuse(recipe.text, "there are fewer columns than the full and the empty ones");
  if (recipe.full > 0 && recipe.rows == 0) recipe.rows = recipe.columns;
  if (Wide{recipe.full} * recipe.rows > recipe.nonzeros)
    refuse(recipe.text, "the full columns need more nonzeros: each has one in every row");
  if (recipe.rows > 0 && Wide{recipe.rows} * (recipe.columns - recipe.empty) < recipe.nonzeros)
    refuse(recipe.text, "so few rows and columns cannot hold that many nonzeros");
}

}  // namespace

bool is_recipe(const std::string& input) {
  std::error_code unreadable;
  if (std::filesystem::exists(input, unreadable)) return false;
  const std::size_t colon = input.find(':');
  const std::string kind = input.substr(0, colon);
  return kinds.count(kind) > 0 ||
         (colon != input.npos && input.find('=') != input.npos && input.find('/') == input.npos);
}

Recipe parse_recipe(const std::string& text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const auto kind = kinds.find(text.substr(0, colon));
  if (kind == kinds.end()) {
    refuse(
        text,
        "it must start with uniform:, banded:, skewed:, ragged:, grid:, dense: or picture:, as in "
        "skewed:columns=4000,nonzeros=1M");
  }
  Recipe recipe{text, kind->second};
  read_settings(recipe, text.substr(std::min(colon + 1, text.size())));
  if (recipe.kind == Recipe::Kind::grid) {
    settle_grid(recipe);
  } else if (recipe.kind == Recipe::Kind::dense) {
    settle_dense(recipe);
  } else if (recipe.kind == Recipe::Kind::picture) {
    settle_picture(recipe);
  } else {
    settle_columns(recipe);
  }
  return recipe;
}

std::string empty_columns_warning(const Recipe& recipe, Index empty) {
  if (empty == recipe.empty || recipe.kind == Recipe::Kind::ragged) return "";
  return format(
      "{} has {}, not {}: its nonzeros ran out before every column had one. Ask for more "
      "nonzeros or fewer columns",
      printable(recipe.text), counted(empty, "empty column"), with_commas(recipe.empty));
}

}  // namespace toy
