#include "matrix/fortran_format.hpp"

#include <algorithm>
#include <cctype>

#include "common/strings.hpp"

namespace toy {
namespace {

// Bounds the work that nested repeat counts can ask for.
constexpr int max_items = 1'000'000;
constexpr int max_depth = 8;

class FormatParser {
 public:
  // Lays out the items of `text`, a format without blanks or outer parentheses, as one line.
  std::optional<std::vector<Field>> line(std::string_view text) {
    rest_ = text;
    fields_.clear();
    column_ = 0;
    if (!items(0) || !rest_.empty() || fields_.empty()) return std::nullopt;
    return fields_;
  }

  std::string_view last_group() const { return last_group_; }

 private:
  bool take(std::string_view prefix) {
    if (rest_.substr(0, prefix.size()) != prefix) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::optional<int> number() {
    std::optional<int> value;
    while (!rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9') {
      value = std::min(10 * value.value_or(0) + (rest_.front() - '0'), max_items);
      rest_.remove_prefix(1);
    }
    return value;
  }

  bool items(int depth) {
    while (!rest_.empty() && rest_.front() != ')') {
      if (++items_ > max_items || (!take(",") && !item(depth))) return false;
    }
    return true;
  }

  bool item(int depth) {
    const std::string_view from_here = rest_;
    const bool negative = take("-");
    const int count = number().value_or(1);
    if (take("p")) {
      scale_ = negative ? -count : count;
      return true;
    }
    if (negative || count == 0) return false;
    if (take("x")) {
      column_ += count;
      return true;
    }
    if (take("(")) {
      if (depth == 0) last_group_ = from_here;
      return depth < max_depth && group(count, depth + 1);
    }
    return take("sp") || take("ss") || take("bn") || take(":") || descriptor(count);
  }

  bool group(int count, int depth) {
    const std::string_view inside = rest_;
    for (int i = 0; i < count; ++i) {
      rest_ = inside;
      if (++items_ > max_items || !items(depth)) return false;
    }
    return take(")");
  }

  bool descriptor(int count) {
    const bool integer = take("i");
    if (!(integer || take("es") || take("en") || take("e") || take("d") || take("f") ||
          take("g"))) {
      return false;
    }
    const std::size_t width = number().value_or(0);
    const int decimals = take(".") ? number().value_or(0) : 0;
    if (!integer && take("e")) number();  // the exponent's width matters only when writing
    if (width == 0 || (items_ += count) > max_items) return false;
    for (int i = 0; i < count; ++i, column_ += width) {
      fields_.push_back({column_, width, integer, integer ? 0 : decimals, integer ? 0 : scale_});
    }
    return true;
  }

  std::string_view rest_;
  std::string_view last_group_;
  std::vector<Field> fields_;
  std::size_t column_ = 0;
  int scale_ = 0;
  int items_ = 0;
};

}  // namespace

std::optional<FortranFormat> parse_format(std::string_view text) {
  std::string packed = lower_case(text);
  packed.erase(std::remove_if(packed.begin(), packed.end(), is_blank), packed.end());
  if (packed.size() < 2 || packed.front() != '(' || packed.back() != ')') return std::nullopt;

  FormatParser parser;
  const auto first = parser.line(std::string_view(packed).substr(1, packed.size() - 2));
  if (!first) return std::nullopt;
  const auto later = parser.last_group().empty() ? first : parser.line(parser.last_group());
  if (!later) return std::nullopt;
  return FortranFormat{printable(text), *first, *later};
}

std::vector<std::string_view> find_formats(std::string_view line) {
  std::vector<std::string_view> formats;
  std::size_t opened = 0;
  int depth = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '(' && depth++ == 0) opened = at;
    if (line[at] == ')' && depth > 0 && --depth == 0) {
      formats.push_back(line.substr(opened, at + 1 - opened));
    }
  }
  return formats;
}

}  // namespace toy
