#include "common/strings.hpp"

#include <regex.h>
#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace toy {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string printable(std::string_view text) {
  std::string safe(text);
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  std::replace_if(safe.begin(), safe.end(), is_control, '?');
  return safe;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 60;
  text = trimmed(text);
  return '"' + printable(text.substr(0, most)) + (text.size() > most ? "...\"" : "\"");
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
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::vector<std::string> matched(const char* pattern, const std::string& text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
    throw std::logic_error(std::string("cannot compile ") + pattern);
  std::vector<regmatch_t> places(compiled.re_nsub + 1);
  const bool found = regexec(&compiled, text.c_str(), places.size(), places.data(), 0) == 0;
  regfree(&compiled);
  std::vector<std::string> groups(found ? places.size() : 0);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (places[i].rm_so >= 0)
      groups[i] = text.substr(places[i].rm_so, places[i].rm_eo - places[i].rm_so);
  }
  return groups;
}

}  // namespace toy
