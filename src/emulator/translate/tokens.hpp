// A preprocessed program as tokens that can be edited without moving any line.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace emulator::translate {

using Position = std::size_t;

struct Token {
  std::string_view word;  // as it was read
  std::string space;      // before it: blanks, line markers and libraries' code
  std::string text;       // what will be written
  std::string_view file;  // quoted, as in a line marker
  int line = 0;
};

// "FILE:LINE: error: ..."
struct Refusal : std::runtime_error {
  Refusal(const Token& token, const std::string& why);
};

// Only the user's own files become tokens. The text must outlive them.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  Position size() const { return tokens_.size() - 1; }
  // Beyond either end there is an empty token.
  Token& operator[](Position at) { return tokens_[at < size() ? at : size()]; }
  const Token& operator[](Position at) const { return tokens_[at < size() ? at : size()]; }

  bool is(Position at, std::string_view word) const { return (*this)[at].word == word; }
  bool is_any(Position at, std::initializer_list<std::string_view> words) const;
  bool spell(Position at, std::initializer_list<std::string_view> words) const;
  bool is_name(Position at) const;  // or a keyword
  bool has_any(Position first, Position end, std::initializer_list<std::string_view> words) const;

  // The other bracket of a pair of (), [] or {}. For any other token, the token itself.
  Position partner(Position at) const { return at < size() ? partners_[at] : at; }
  // Past this token, or past the group that it opens.
  Position after(Position at) const { return std::max(at, partner(at)) + 1; }
  // The same, but template arguments count as a group too.
  Position after_arguments(Position at) const;

  // On one line, with their edits.
  std::string joined(Position first, Position end) const;
  void erase(Position first, Position end);
  std::string text() const;

  const std::vector<std::string>& user_files() const { return user_files_; }
  const std::vector<std::string>& all_files() const { return all_files_; }

 private:
  void follow_marker(std::string_view line);
  void pair_brackets();

  std::vector<Token> tokens_;
  std::vector<Position> partners_;
  std::vector<std::string> user_files_;
  std::vector<std::string> all_files_;
  std::string_view file_ = "\"\"";
  int line_ = 1;
  bool in_library_ = false;
};

std::string literal_of(std::string_view text);
std::string unquoted(std::string_view literal);

}  // namespace emulator::translate
