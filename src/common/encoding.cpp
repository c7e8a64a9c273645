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

TextReader::TextReader(std::string file, ByteReader bytes)
    : file_(std::move(file)), bytes_(std::move(bytes)) {
  std::string start(3, '\0');
  start.resize(bytes_(start.data(), start.size()));
  for (const Encoding& known : {marked_utf8, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}}) {
    if (starts_with(start, known.mark)) encoding_ = known;
  }
  (encoding_.name == nullptr ? ready_ : unconverted_) = start.substr(encoding_.mark.size());
}

// False at the end of the file.
bool TextReader::read_ahead() {
  std::string piece(1 << 16, '\0');
  piece.resize(bytes_(piece.data(), piece.size()));
  ready_ += take_converted(unconverted_ += piece, encoding_.name, "UTF-8");
  // A piece may end within a character. A file may end with a newline that a shell appended.
  if (unconverted_.size() > (piece.empty() ? 1 : 3))
    throw InputError(file_ + " starts as UTF-16, but is damaged");
  return !piece.empty();
}

std::size_t TextReader::read(char* buffer, std::size_t room) {
  while (encoding_.name != nullptr && ready_.size() < room && read_ahead()) {
  }
  const std::size_t given = ready_.copy(buffer, room);
  ready_.erase(0, given);
  return encoding_.name != nullptr ? given : given + bytes_(buffer + given, room - given);
}

std::string encoded(std::string text, const Encoding& encoding) {
  if (encoding.name != nullptr) text = take_converted(text, "UTF-8", encoding.name);
  return text.insert(0, encoding.mark);
}

}  // namespace toy
