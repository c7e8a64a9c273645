#include "matrix/numbers.hpp"

#include <cmath>
#include <cstdlib>
#include <string>

#include "common/strings.hpp"

namespace toy {
namespace {

std::optional<double> parse_c_number(std::string_view text) {
  if (double value = 0; parse_plain_real(text.data(), text.data() + text.size(), value))
    return value;
  // strtod also takes what is too large or too small for a double, to infinity or zero.
  const std::string copy(text);
  if (copy.find_first_of("xX \t\r\n\f\v") != copy.npos || copy.front() == '+') return std::nullopt;
  char* stop = nullptr;
  const double value = std::strtod(copy.c_str(), &stop);
  return stop == copy.c_str() + copy.size() ? std::optional(value) : std::nullopt;
}

std::optional<Index> parse_exponent(std::string_view text) {
  if (std::string_view("EeDdQq").find(text.front()) != text.npos) {
    return parse_integer(trimmed(text.substr(1)));
  }
  return text.front() == '+' || text.front() == '-' ? parse_integer(text) : std::nullopt;
}

}  // namespace

std::optional<Real> parse_real(std::string_view text, int decimals, int scale) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  if (text.empty()) return std::nullopt;

  const bool has_point = text.find('.') != text.npos;
  if (const auto value = parse_c_number(text)) {
    const bool unscaled = scale == 0 || text.find_last_of("Ee") != text.npos;
    const bool is_word = !std::isfinite(*value) && text.find_first_of("0123456789") == text.npos;
    if (((has_point || decimals == 0) && unscaled) || is_word) return Real{*value};
  }

  // Write it again as C would, so that it is rounded once.
  const std::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789.", text.front() == '-' ? 1 : 0));
  const bool has_exponent = digits.size() < text.size();
  const auto exponent = has_exponent ? parse_exponent(text.substr(digits.size())) : -scale;
  if (!exponent) return std::nullopt;
  // Without a point or a letter, 10-200 is two numbers that touch.
  if (has_exponent && !has_point && text.find_first_of("EeDdQq") == text.npos && decimals == 0) {
    return std::nullopt;
  }
  const Index shift = has_point ? 0 : decimals;
  const auto value = parse_c_number(std::string(digits) + 'e' + std::to_string(*exponent - shift));
  if (!value) return std::nullopt;
  return Real{*value, shift != 0 && *value != 0, !has_exponent && scale != 0 && *value != 0};
}

}  // namespace toy
