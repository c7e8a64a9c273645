#include "scanner.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <utility>

namespace emulator::ptx {
namespace {

bool starts_name(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '%';
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

template <typename Number, typename... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

std::optional<Operand> number_in(std::string_view text) {
  Operand number{Operand::integer};
  const int prefix =
      text.size() > 2 && text[0] == '0' ? std::tolower(static_cast<unsigned char>(text[1])) : 0;
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Operand::real32 : Operand::real64;
    return read_whole(text.substr(2), number.value, 16) ? std::optional(number) : std::nullopt;
  }
  if (text.back() == 'U') text.remove_suffix(1);
  const bool has_prefix = prefix == 'x' || prefix == 'b';
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
  if (read_whole(text.substr(has_prefix ? 2 : 0), number.value, base)) return number;
  double real = 0;
  if (!read_whole(text, real)) return {};
  number.kind = Operand::real64;
  std::memcpy(&number.value, &real, sizeof real);
  return number;
}

}  // namespace

void Scanner::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_[0] == '/' && rest_.substr(0, 2) == "//") {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_[0] == '/' && rest_.substr(0, 2) == "/*") {
      length = std::min(rest_.find("*/", 2), rest_.size() - 2) + 2;
    } else if (static_cast<unsigned char>(rest_[0]) > ' ') {
      return;
    }
    line_ += static_cast<int>(std::count(rest_.begin(), rest_.begin() + length, '\n'));
    rest_.remove_prefix(length);
  }
}

std::size_t Scanner::length_of_token() const {
  const auto at = [&](std::size_t i) { return i < rest_.size() ? rest_[i] : '\0'; };
  const char first = at(0);
  std::size_t length = 1;
  if (first == '"') {
    while (length < rest_.size() && at(length) != '"') length += at(length) == '\\' ? 2 : 1;
    return length + 1;
  }
  if (first != '.' && !starts_name(first) && !is_digit(first)) return 1;
  const bool is_decimal = is_digit(first) && (first != '0' || !starts_name(at(1)));
  for (;; ++length) {
    const char next = at(length);
    if (next == ':' && at(length + 1) == ':') {
      ++length;  // as in shared::cta
    } else if (next == '+' || next == '-') {
      if (!is_decimal || (at(length - 1) != 'e' && at(length - 1) != 'E')) return length;
    } else if (next == '.' ? first == '.'
                           : next == '%' || (!starts_name(next) && !is_digit(next))) {
      return length;
    }
  }
}

std::string_view Scanner::take() {
  skip_blanks();
  const std::string_view next = rest_.substr(0, length_of_token());
  rest_.remove_prefix(next.size());
  return std::exchange(token_, next);
}

bool Scanner::accept(std::string_view token) {
  if (token_ != token) return false;
  take();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail(std::string(token));
}

void Scanner::skip_past(std::string_view token) {
  while (!token_.empty() && token_ != token) take();
  expect(token);
}

bool Scanner::sees_name() const { return !token_.empty() && starts_name(token_[0]); }

Operand Scanner::take_number() {
  const bool is_negative = accept("-");
  std::optional<Operand> number = sees_number() ? number_in(token_) : std::nullopt;
  if (!number) fail("a number");
  take();
  if (is_negative && number->kind == Operand::integer) {
    number->value = -number->value;
  } else if (is_negative) {
    number->value ^= std::uint64_t{1} << (number->kind == Operand::real32 ? 31 : 63);
  }
  return *number;
}

std::uint64_t Scanner::take_count(std::uint64_t most) {
  const Operand number = take_number();
  if (number.kind != Operand::integer || number.value > most)
    fail("a count of at most " + std::to_string(most));
  return number.value;
}

std::string_view Scanner::take_name() {
  if (!sees_name()) fail("a name");
  return take();
}

// nvcc writes a byte outside ASCII as a backslash and three octal digits.
std::string Scanner::take_string() {
  if (token_.size() < 2 || token_[0] != '"') fail("a string");
  std::string text;
  for (std::size_t i = 1; i + 1 < token_.size(); ++i) {
    unsigned code = 0;
    if (token_[i] == '\\' && read_whole(token_.substr(i + 1, 3), code, 8)) {
      text += static_cast<char>(code);
      i += 3;
    } else {
      text += token_[token_[i] == '\\' ? ++i : i];
    }
  }
  take();
  return text;
}

void Scanner::fail(const std::string& expected) const {
  throw SyntaxError("line " + std::to_string(line_) + " of the PTX needs " + expected +
                    " before \"" + std::string(token_) + '"');
}

}  // namespace emulator::ptx
