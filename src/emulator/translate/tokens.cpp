#include "tokens.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace emulator::translate {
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
  return std::isspace(static_cast<unsigned char>(text[0])) != 0 || text[0] == '\\' ? 1 : 0;
}

bool has(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

}  // namespace

Refusal::Refusal(const Token& token, const std::string& why)
    : std::runtime_error(unquoted(token.file) + ':' + std::to_string(token.line) +
                         ": error: " + why) {}

Tokens::Tokens(View text) {
  std::string space;
  for (bool line_starts = true; !text.empty();) {
    const View line = line_starts ? text.substr(0, length_through(text, "\n", 0)) : View();
    std::size_t length = line.size();
    const bool is_marker = starts(line, "# ") && line.size() > 2 && is_digit(line[2]);
    if (is_marker) {
      follow_marker(line);
      space += line;
    } else if (starts(line, "#pragma unroll") || starts(line, "#pragma nounroll") ||
               starts(line, "#pragma nv_")) {
      space += '\n';
    } else if (in_library_ || (starts(line, "#") && !starts(line, "#define"))) {
      space += line;
    } else if (length = blank_length(text); length > 0) {
      space += text.substr(0, length);
    } else {
      length = token_length(text);
      const View word = text.substr(0, length);
      tokens_.push_back({word, std::exchange(space, {}), std::string(word), file_, line_});
    }
    if (!is_marker)
      line_ += static_cast<int>(std::count(text.begin(), text.begin() + length, '\n'));
    line_starts = text[length - 1] == '\n';
    text.remove_prefix(length);
  }
  tokens_.push_back({{}, space, {}, file_, line_});
  pair_brackets();
}

// As in: # 12 "/usr/include/stdio.h" 1 3 4, where 1 enters a file, and 3 is a system header. A
// system header's macro is marked with 3 in the user's file too, so only the first marker counts.
void Tokens::follow_marker(View line) {
  const std::size_t open = line.find('"');
  if (open == View::npos) return;
  line_ = std::atoi(line.data() + 2);
  const View file = line.substr(open, literal_length(line.substr(open)));
  if (file == file_) return;
  file_ = file;
  const std::string path = unquoted(file);
  if (!has(all_files_, path)) {
    all_files_.push_back(path);
    const bool is_system = line.find(" 3", open + file.size()) != View::npos;
    const bool is_a_file = !path.empty() && path.front() != '<' && path.back() != '/';
    if (is_a_file && !is_system && path.find("emulator/include/") == std::string::npos)
      user_files_.push_back(path);
  }
  in_library_ = !has(user_files_, path);
}

void Tokens::pair_brackets() {
  std::vector<Position> open;
  for (Position at = 0; at < size(); ++at) {
    partners_.push_back(at);
    if (is_any(at, {"(", "[", "{"})) open.push_back(at);
    if (!is_any(at, {")", "]", "}"}) || open.empty()) continue;
    std::swap(partners_[at], partners_[open.back()]);
    open.pop_back();
  }
}

bool Tokens::is_any(Position at, std::initializer_list<View> words) const {
  return std::find(words.begin(), words.end(), (*this)[at].word) != words.end();
}

bool Tokens::spell(Position at, std::initializer_list<View> words) const {
  return std::all_of(words.begin(), words.end(), [&](View word) { return is(at++, word); });
}

bool Tokens::is_name(Position at) const {
  const View word = (*this)[at].word;
  return !word.empty() && is_letter(word.front()) && !is_digit(word.front()) && word.back() != '"';
}

bool Tokens::has_any(Position first, Position end, std::initializer_list<View> words) const {
  while (first < end && !is_any(first, words)) ++first;
  return first < end;
}

Position Tokens::after_arguments(Position at) const {
  if (!is(at, "<") || !is_name(at - 1)) return after(at);
  int depth = 0;
  for (Position next = at; next < size() && !is_any(next, {";", ")", "]", "}"});
       next = after(next)) {
    depth += static_cast<int>(is(next, "<")) - static_cast<int>(is(next, ">"));
    if (depth == 0) return next + 1;
  }
  return at + 1;
}

std::string Tokens::joined(Position first, Position end) const {
  std::string text;
  for (Position at = first; at < end; ++at)
    text += (at > first && !(*this)[at].space.empty() ? " " : "") + (*this)[at].text;
  return text;
}

void Tokens::erase(Position first, Position end) {
  for (; first < end; ++first) (*this)[first].text.clear();
}

std::string Tokens::text() const {
  std::string text;
  for (const Token& token : tokens_) text.append(token.space).append(token.text);
  return text;
}

std::string literal_of(View text) {
  std::string literal = "\"";
  for (const char letter : text) {
    char escape[5];
    std::snprintf(escape, sizeof escape, "\\%03o", static_cast<unsigned char>(letter));
    const bool plain = letter >= ' ' && letter <= '~' && View("\"\\?").find(letter) == View::npos;
    literal += plain ? View(&letter, 1) : View(escape);
  }
  return literal + '"';
}

std::string unquoted(View literal) {
  std::string text;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] == '\\' && is_digit(literal[++at])) {
      text += static_cast<char>(std::stoi(std::string(literal.substr(at, 3)), nullptr, 8));
      at += 2;
    } else {
      text += literal[at];
    }
  }
  return text;
}

}  // namespace emulator::translate
