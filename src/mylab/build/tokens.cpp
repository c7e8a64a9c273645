#include "mylab/build/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace toy::mylab {
namespace {

using View = std::string_view;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) != 0 || letter == '_' || letter == '$' || code >= 0x80;
}
bool starts(View text, View prefix) { return text.substr(0, prefix.size()) == prefix; }

std::size_t length_through(View text, View end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == View::npos ? text.size() : at + end.size();
}

std::size_t literal_length(View text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// < and > stand alone, so that chevrons and nested templates need no splitting.
std::size_t token_length(View text) {
  if (text[0] == '"' || text[0] == '\'') return literal_length(text);
  if (is_letter(text[0])) {
    const bool number = is_digit(text[0]);
    std::size_t end = 1;
    while (end < text.size() &&
           (is_letter(text[end]) || (number && (text[end] == '\'' || text[end] == '.'))))
      ++end;
    if (end > 3 || text[end - 1] != 'R' || !starts(text.substr(end), "\"")) return end;
    const View delimiter = text.substr(end + 1, text.find('(', end) - end - 1);
    return length_through(text, ")" + std::string(delimiter) + '"', end);
  }
  for (const View several : {"...", "::", "->", "++", "--", "&&", "==", "!=", "<=", ">="}) {
    if (starts(text, several)) return several.size();
  }
  return 1;
}

std::size_t blank_length(View text) {
  if (starts(text, "//")) return std::min(text.find('\n'), text.size());
  if (starts(text, "/*")) return length_through(text, "*/", 2);
  if (starts(text, "\\\n")) return 2;
  return std::isspace(static_cast<unsigned char>(text[0])) != 0 || text[0] == '\\' ? 1 : 0;
}

}  // namespace

std::vector<View> tokens_of(View text) {
  std::vector<View> tokens;
  bool in_define = false;
  for (bool line_starts = true; !text.empty();) {
    in_define |= line_starts && starts(text, "#define");
    if (in_define && text[0] == '\n') {
      tokens.emplace_back(";");
      in_define = false;
    }
    const bool is_directive = line_starts && starts(text, "#") && !starts(text, "#define");
    std::size_t length = is_directive ? length_through(text, "\n", 0) : blank_length(text);
    if (length == 0) tokens.push_back(text.substr(0, length = token_length(text)));
    line_starts = text[length - 1] == '\n';
    text.remove_prefix(length);
  }
  return tokens;
}

bool is_name(View token) {
  return is_letter(token.front()) && !is_digit(token.front()) && token.back() != '"';
}

}  // namespace toy::mylab
