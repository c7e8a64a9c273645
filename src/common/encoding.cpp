#include "common/encoding.hpp"

#include <iconv.h>

#include "common/error.hpp"
#include "common/strings.hpp"

namespace toy {
namespace {

// Removes from `bytes` all that it can convert.
std::string take_converted(std::string& bytes, const char* from, const char* to) {
  std::string result(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = result.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.size();
  iconv_t converter = iconv_open(to, from);
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  bytes.erase(0, bytes.size() - unread);
  return result.erase(result.size() - room);
}

}  // namespace

ByteReader decoded(const ByteReader& bytes, const std::string& file, Encoding* saved_as) {
  const auto next = [bytes](std::size_t size) {
    std::string piece(size, '\0');
    return piece.erase(bytes(piece.data(), size));
  };
  std::string ready;
  std::string unconverted = next(3);
  Encoding encoding;
  for (const Encoding& known : {marked_utf8, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}}) {
    if (starts_with(unconverted, known.mark)) encoding = known;
  }
  unconverted.erase(0, encoding.mark.size());
  if (encoding.name == nullptr) ready.swap(unconverted);
  if (saved_as != nullptr) *saved_as = encoding;

  return [=](char* buffer, std::size_t room) mutable {
    for (bool has_more = encoding.name != nullptr; has_more && ready.size() < room;) {
      const std::string piece = next(1 << 16);
      has_more = !piece.empty();
      ready += take_converted(unconverted += piece, encoding.name, "UTF-8");
      // A piece may end within a character. A file may end with a newline that a shell appended.
      if (unconverted.size() > (has_more ? 3 : 1))
        throw InputError(file + " starts as UTF-16, but is damaged");
    }
    const std::size_t given = ready.copy(buffer, room);
    ready.erase(0, given);
    return encoding.name != nullptr ? given : given + bytes(buffer + given, room - given);
  };
}

std::string encoded(std::string text, const Encoding& encoding) {
  if (encoding.name != nullptr) text = take_converted(text, "UTF-8", encoding.name);
  return text.insert(0, encoding.mark);
}

}  // namespace toy
