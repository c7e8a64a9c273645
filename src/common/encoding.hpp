// The one place where a file's bytes become text. All text in this project is UTF-8.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace toy {

struct Encoding {
  std::string_view mark;       // the byte-order mark with which the file starts
  const char* name = nullptr;  // as iconv calls it. Null if the bytes need no conversion
};
// Excel reads accents as UTF-8 only after this mark.
constexpr Encoding marked_utf8{"\xEF\xBB\xBF"};

// Fills the buffer, unless the bytes end first. Returns how many bytes it gave.
using ByteReader = std::function<std::size_t(char*, std::size_t)>;

// A file without a mark keeps its bytes, so a name in an old code page is written back unchanged.
class TextReader {
 public:
  TextReader(std::string file, ByteReader bytes);

  // Works as a ByteReader does. Throws InputError if the file breaks the rules of its encoding.
  std::size_t read(char* buffer, std::size_t room);
  const Encoding& encoding() const { return encoding_; }

 private:
  bool read_ahead();

  std::string file_;
  ByteReader bytes_;
  Encoding encoding_;
  std::string unconverted_;
  std::string ready_;
};

// The bytes of a file that holds `text`.
std::string encoded(std::string text, const Encoding& encoding);

}  // namespace toy
