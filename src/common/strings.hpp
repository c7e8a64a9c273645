// Taking text apart, and putting it together.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace toy {

constexpr bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\f';
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}
constexpr bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}
constexpr bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

// Removes the first blank-separated word from `text` and returns it; empty when there is none.
constexpr std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  std::size_t size = 0;
  while (size < text.size() && !is_blank(text[size])) ++size;
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

std::string lower_case(std::string_view text);
// Control characters become '?', so that a file's text cannot steer the terminal.
std::string printable(std::string_view text);
// The start of `text` in quotes, for a message.
std::string excerpt(std::string_view text);

std::string replaced(std::string text, std::string_view from, std::string_view to);
// The first `most` lines, with a note if there were more. Long lines are cut too.
std::string first_lines(std::string_view text, std::size_t most);

// Empty pieces are left out.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

// What a POSIX extended regular expression matches in a text, and then each of its groups. Empty if
// it matches nothing. The C library's serve, because <regex> would add seconds to the first build.
std::vector<std::string> matched(const char* pattern, const std::string& text);

// As in names_of(all_ops).
template <typename Choices>
std::vector<std::string> names_of(const Choices& choices) {
  std::vector<std::string> names(choices.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = name_of(choices[i]);
  return names;
}

}  // namespace toy
