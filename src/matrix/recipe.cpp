#include "matrix/recipe.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <numeric>
#include <vector>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/numbers.hpp"

namespace toy {
namespace {

__extension__ using Wide = __int128;

const std::map<std::string, Recipe::Kind> kinds{{"uniform", Recipe::Kind::uniform},
                                                {"banded", Recipe::Kind::banded},
                                                {"skewed", Recipe::Kind::skewed}};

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

template <typename T>
void shuffle(std::vector<T>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

// Each column's share of the nonzeros, for the `count` columns that are not empty.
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

std::vector<Index> lengths_for(const Recipe& recipe) {
  Random random(recipe.seed);
  const std::vector<Index> filled =
      deal(recipe.nonzeros, weights_for(recipe, recipe.columns - recipe.empty, random),
           recipe.rows > 0 ? recipe.rows : max_count);
  std::vector<Index> lengths(recipe.columns, 1);
  std::fill_n(lengths.begin(), recipe.empty, 0);
  shuffle(lengths, random);
  auto next = filled.begin();
  for (Index& length : lengths) length = length == 0 ? 0 : *next++;
  return lengths;
}

// Either sign, from 2^10 up to 2^20, with every bit of the mantissa in use: no shortcut gives the
// same results, and ints survive several divisions by 3.
double value_from(std::uint64_t bits) {
  constexpr std::uint64_t sign_and_mantissa = 0x800F'FFFF'FFFF'FFFF;
  const std::uint64_t exponent = 1023 + 10 + ((bits >> 52) & 0x7FF) % 10;
  bits = (bits & sign_and_mantissa) | exponent << 52;
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

void fill_entries(const Recipe& recipe, Matrix& matrix, Index begin, Index end) {
  const std::uint64_t value_seed = random_at(~recipe.seed, 0);
  const std::uint64_t row_seed = random_at(~recipe.seed, 1);
  const Index* start = matrix.column_start();
  for (Index j = column_of(matrix, begin), k = begin; k < end; ++j) {
    const Index length = start[j + 1] - start[j];
    if (length == 0) continue;
    // A band's entries are neighbours. Otherwise each has a stretch of rows to itself.
    const bool banded = recipe.kind == Recipe::Kind::banded;
    const Index stretch = banded ? 1 : matrix.rows() / length;
    const Index slack = matrix.rows() - stretch * length;
    const auto diagonal = static_cast<Index>(Wide{j} * matrix.rows() / matrix.columns());
    const Index top = banded ? std::clamp<Index>(diagonal - length / 2, 0, slack)
                             : Random(row_seed + j).below(slack + 1);
    for (; k < std::min(end, start[j + 1]); ++k) {
      const auto within = static_cast<Index>((Wide{random_at(row_seed, k)} * stretch) >> 64);
      matrix.entries.row[k] = top + (k - start[j]) * stretch + within;
      matrix.entries.value[k] = value_from(random_at(value_seed, k));
    }
  }
}

Matrix matrix_of(const Recipe& recipe, const std::vector<Index>& lengths) {
  const Index longest = *std::max_element(lengths.begin(), lengths.end());
  Matrix matrix;
  matrix.title = recipe.text;
  matrix.source = "recipe, real";
  matrix.entries =
      allocate_entries(recipe.rows > 0 ? recipe.rows : std::max(recipe.columns, longest),
                       recipe.columns, recipe.nonzeros);
  std::partial_sum(lengths.begin(), lengths.end(), matrix.entries.start.data() + 1);
  parallel_for(recipe.nonzeros, 1 << 18,
               [&](Index begin, Index end) { fill_entries(recipe, matrix, begin, end); });
  return matrix;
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
  static const std::map<std::string_view, Index Recipe::*> keys{{"columns", &Recipe::columns},
                                                                {"nonzeros", &Recipe::nonzeros},
                                                                {"rows", &Recipe::rows},
                                                                {"empty", &Recipe::empty},
                                                                {"seed", &Recipe::seed}};
  const std::size_t colon = std::min(text.find(':'), text.size());
  const auto kind = kinds.find(text.substr(0, colon));
  if (kind == kinds.end()) {
    refuse(
        text,
        "it must start with uniform:, banded: or skewed:, as in skewed:columns=4000,nonzeros=1M");
  }
  Recipe recipe{text, kind->second};
  std::vector<std::string> seen;
  for (const std::string& setting : split(text.substr(std::min(colon + 1, text.size())), ',')) {
    const std::size_t equals = std::min(setting.find('='), setting.size());
    const std::string name(trimmed(std::string_view(setting).substr(0, equals)));
    const auto key = keys.find(name);
    if (key == keys.end()) {
      refuse(text, excerpt(name) +
                       " is not a setting: choose from columns, nonzeros, rows, empty "
                       "and seed, and write numbers without commas");
    }
    if (std::count(seen.begin(), seen.end(), name) > 0) refuse(text, name + " is given twice");
    seen.push_back(name);
    const auto count = parse_count(trimmed(setting.substr(std::min(equals + 1, setting.size()))));
    if (!count) {
      refuse(text, name + " must be a whole number up to 1000G, such as 4000, 40k, 64M or 64Mi");
    }
    recipe.*key->second = *count;
  }
  if (recipe.empty >= recipe.columns) refuse(text, "at least one column must not be empty");
  if (recipe.rows > 0 && Wide{recipe.rows} * (recipe.columns - recipe.empty) < recipe.nonzeros) {
    refuse(text, "so few rows and columns cannot hold that many nonzeros");
  }
  return recipe;
}

Matrix generate(const Recipe& recipe) {
  // Dealing takes three more numbers for each column.
  const double bytes = matrix_bytes(4 * recipe.columns, recipe.nonzeros);
  if (bytes > host_memory_bytes()) {
    refuse(recipe.text, format("it needs {} of host memory, and there are {}", format_bytes(bytes),
                               format_bytes(host_memory_bytes())));
  }
  return matrix_of(recipe, lengths_for(recipe));
}

std::string empty_columns_warning(const Recipe& recipe, Index empty) {
  if (empty == recipe.empty) return "";
  return format(
      "{} has {}, not {}: its nonzeros ran out before every column had one. Ask for more "
      "nonzeros or fewer columns",
      printable(recipe.text), counted(empty, "empty column"), with_commas(recipe.empty));
}

Matrix generate_columns(std::vector<Index> lengths, Index seed) {
  Random random(seed);
  shuffle(lengths, random);
  Recipe recipe;
  recipe.columns = static_cast<Index>(lengths.size());
  recipe.nonzeros = std::accumulate(lengths.begin(), lengths.end(), Index{0});
  recipe.seed = seed;
  return matrix_of(recipe, lengths);
}

}  // namespace toy
