// Single numbers as Fortran and C programs write them. The text has no blanks around it.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "common/arithmetic.hpp"

namespace toy {

inline std::optional<Index> parse_integer(std::string_view text) {
  const bool negative = !text.empty() && text.front() == '-';
  if (negative || (!text.empty() && text.front() == '+')) text.remove_prefix(1);
  if (text.empty() || text.size() > 18) return std::nullopt;
  Index number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return std::nullopt;
    number = 10 * number + (digit - '0');
  }
  return negative ? -number : number;
}

// The quick way, for a whole text in C's notation. It declines a number beyond a double's range.
inline bool parse_plain_real(const char* begin, const char* end, double& value) {
  const auto [stop, error] = std::from_chars(begin, end, value);
  return error == std::errc() && stop == end;
}

struct Real {
  double value = 0;
  bool used_decimals = false;  // whether the arguments below changed it
  bool used_scale = false;
};

// The exponent may have E or D in either case, no letter (1.5-100) or a blank for its sign.
// As in a Fortran READ, the last `decimals` digits of a number without a point are its fraction,
// and a number without an exponent is divided by 10^scale.
std::optional<Real> parse_real(std::string_view text, int decimals = 0, int scale = 0);

}  // namespace toy
