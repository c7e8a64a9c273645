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

// Fills the buffer, unless the bytes end first. Returns how many bytes it gave. A copy must read on
// from the same place.
using ByteReader = std::function<std::size_t(char*, std::size_t)>;

// Gives the text that `bytes` holds, and tells `saved_as` how it was saved. A file without a mark
// keeps its bytes, so a name in an old code page is written back unchanged. Reading throws
// InputError, with the name `file`, if the bytes break the rules of their encoding.
ByteReader decoded(const ByteReader& bytes, const std::string& file, Encoding* saved_as = nullptr);

// The bytes of a file that holds `text`.
std::string encoded(std::string text, const Encoding& encoding);

}  // namespace toy
