// Hands out a text line by line, holding little of it at a time, and knows where it is.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/encoding.hpp"

namespace toy {

constexpr std::size_t max_line_bytes = 16 << 20;
// Blank lines and comments in a row. The limit ends a stream that never becomes a matrix.
constexpr std::size_t max_skipped_bytes = 16 << 20;

struct TextSource {
  std::string name;
  ByteReader read;
  double most_bytes = std::numeric_limits<double>::infinity();    // that the text can hold
  double memory_bytes = std::numeric_limits<double>::infinity();  // that the matrix may take
};

class Lines {
 public:
  explicit Lines(TextSource source);

  // Moves to the next line that is neither blank nor, if `comment` is given, starts with it.
  bool next(char comment = '\0');
  // The same line comes again on the next call of next().
  void put_back() { again_ = true; }

  // A short cut, where the next line's length can be guessed. If a line ends that far ahead, and
  // `accept` takes the text up to there, this moves past it. `accept` must refuse line ends.
  template <typename Accept>
  bool pass_if(std::size_t length, const Accept& accept) {
    const char* first = buffer_.data() + begin_;
    if (again_ || length >= end_ - begin_ || first[length] != line_end_ ||
        !accept(std::string_view(first, length)))
      return false;
    line_ = {first, length};
    begin_ += length + 1;
    ++number_;
    return true;
  }

  // Without its trailing blanks. Valid until next().
  std::string_view line() const { return line_; }
  // True when the text stops right after this line's last character, as a file cut short does.
  bool stops_abruptly() const { return abrupt_; }
  // The beginning of the text. Valid until the first call of next().
  std::string_view beginning() const { return {buffer_.data(), end_}; }
  const TextSource& source() const { return source_; }

  // Throws InputError with the file's name, the line and the cause.
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  bool next_raw();
  void refill();

  TextSource source_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string_view line_;
  Index number_ = 0;
  char line_end_ = '\n';
  bool exhausted_ = false;
  bool abrupt_ = false;
  bool again_ = false;
};

}  // namespace toy
