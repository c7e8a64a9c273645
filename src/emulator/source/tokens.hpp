// The words and signs of C++ source, for the few questions that PTX cannot answer.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>
#include <vector>

namespace emulator {

inline bool is_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The length of the word, the comment, the literal or the directive at the start. Otherwise 1.
inline std::size_t token_length(std::string_view text) {
  const auto up_to = [&](std::string_view end, std::size_t from) {
    return std::min(text.find(end, from), text.size() - 1) + end.size();
  };
  if (text.substr(0, 2) == "//" || text[0] == '#') return up_to("\n", 1);
  if (text.substr(0, 2) == "/*") return up_to("*/", 2);
  std::size_t length = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
    return length + 1;
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  while (is_letter(text[0]) && length < text.size() &&
         (is_letter(text[length]) || (is_number && text[length] == '\'')))
    ++length;
  return length;
}

// Without spaces, comments and directives. Each token points into the text.
inline std::vector<std::string_view> tokens_in(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    if (std::isspace(static_cast<unsigned char>(token[0])) == 0 && token[0] != '#' &&
        (token[0] != '/' || token.size() == 1))
      tokens.push_back(token);
  }
  return tokens;
}

}  // namespace emulator
