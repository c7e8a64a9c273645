// Cuts the text of PTX into tokens, one at a time.
#pragma once

#include "program.hpp"

namespace emulator::ptx {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) { take(); }

  // A token is a name, a directive, a number, a string or one mark. It is empty at the end.
  std::string_view peek() const { return token_; }
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  // Takes every token up to `token`, and that token too.
  void skip_past(std::string_view token);

  bool sees_number() const { return !token_.empty() && token_[0] >= '0' && token_[0] <= '9'; }
  bool sees_directive() const { return !token_.empty() && token_[0] == '.'; }
  bool sees_name() const;

  // An integer or a real, with its sign.
  Operand take_number();
  // An integer from 0 to `most`.
  std::uint64_t take_count(std::uint64_t most);
  std::string_view take_name();
  std::string take_string();

  [[noreturn]] void fail(const std::string& expected) const;

 private:
  void skip_blanks();
  std::size_t length_of_token() const;

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
};

}  // namespace emulator::ptx
