#include "common/text.hpp"
#include "common/format.hpp"

#include <algorithm>
#include <cmath>

namespace toy {

std::string with_commas(Index number) {
  std::string digits = std::to_string(number);
  const int sign = number < 0 ? 1 : 0;
  for (int at = static_cast<int>(digits.size()) - 3; at > sign; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string counted(Index number, std::string_view noun) {
  return format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string three_digits(double number) {
  const double size = std::abs(number);
  if (size == 0 || !(size < 1e18)) return format("{:.3g}", number);
  if (size >= 99.95) return with_commas(std::llround(number));
  // The factor moves 9.996, which prints as 10.0, into the decade that it is rounded to.
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size * 1.0005)));
  return format("{:.{}f}", number, std::max(decimals, 0));
}

std::string format_ms(double milliseconds) {
  if (milliseconds >= 999.5) return three_digits(milliseconds / 1000) + " s";
  return three_digits(milliseconds) + " ms";
}

std::string format_bytes(double bytes) {
  if (bytes < 1000) return format("{:.0f} B", bytes);
  for (const char* unit : {" kB", " MB", " GB"}) {
    bytes /= 1000;
    if (bytes < 999.5) return three_digits(bytes) + unit;
  }
  return three_digits(bytes / 1000) + " TB";
}

std::string format_percent(double share) {
  return format("{:.{}f} %", 100 * share, std::abs(share) < 0.0995 && share != 0 ? 1 : 0);
}

std::string arithmetic_text(const Arithmetic& arithmetic) {
  if (!arithmetic.exercise.empty())
    return format("{} {}", name_of(arithmetic.type), arithmetic.exercise);
  return format("{} {} x{}", name_of(arithmetic.type), name_of(arithmetic.op),
                arithmetic.operations);
}

}  // namespace toy
