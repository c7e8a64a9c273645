#include "common/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string three_digits(double number) {
  const double size = std::abs(number);
  if (size == 0 || !(size < 1e18)) return fmt::format("{:.3g}", number);
  if (size >= 99.95) return with_commas(std::llround(number));
  // The factor moves 9.996, which prints as 10.0, into the decade that it is rounded to.
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size * 1.0005)));
  return fmt::format("{:.{}f}", number, std::max(decimals, 0));
}

std::string format_ms(double milliseconds) {
  if (milliseconds >= 999.5) return three_digits(milliseconds / 1000) + " s";
  return three_digits(milliseconds) + " ms";
}

std::string format_bytes(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {" kB", " MB", " GB"}) {
    bytes /= 1000;
    if (bytes < 999.5) return three_digits(bytes) + unit;
  }
  return three_digits(bytes / 1000) + " TB";
}

std::string format_percent(double share) {
  return fmt::format("{:.{}f} %", 100 * share, std::abs(share) < 0.0995 && share != 0 ? 1 : 0);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string first_lines(std::string_view text, std::size_t most) {
  constexpr std::size_t widest = 300;
  std::vector<std::string> lines = split(text.substr(0, 1 << 20), '\n');
  if (lines.size() > most) {
    lines.resize(most);
    lines.emplace_back("[and more]");
  }
  for (std::string& line : lines) {
    if (line.size() > widest) line = line.substr(0, widest) + "...";
  }
  return join(lines, "\n");
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

}  // namespace toy
