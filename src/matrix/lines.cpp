#include "matrix/lines.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/error.hpp"
#include "common/strings.hpp"

namespace toy {

Lines::Lines(TextSource source) : source_(std::move(source)), buffer_(256 << 10) {
  source_.read = decoded(source_.read, source_.name);
  refill();
  const std::string_view text = beginning();
  // Old Macintosh programs end lines with a carriage return alone.
  const std::size_t first_return = text.find('\r');
  if (first_return != text.npos && text.find('\n') >= text.size() - 1) line_end_ = '\r';
}

void Lines::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ > max_line_bytes) {
    ++number_;
    refuse("the line is longer than the limit of " + std::to_string(max_line_bytes >> 20) + " MiB");
  }
  if (end_ == buffer_.size()) buffer_.resize(std::min(2 * end_, max_line_bytes + 1));
  end_ += source_.read(buffer_.data() + end_, buffer_.size() - end_);
  exhausted_ = end_ < buffer_.size();
}

bool Lines::next_raw() {
  for (;;) {
    const char* first = buffer_.data() + begin_;
    const auto* stop = static_cast<const char*>(std::memchr(first, line_end_, end_ - begin_));
    if (stop == nullptr && !exhausted_) {
      refill();
      continue;
    }
    if (stop == nullptr && begin_ == end_) return false;
    line_ = std::string_view(first, stop != nullptr ? stop - first : end_ - begin_);
    begin_ += line_.size() + (stop != nullptr ? 1 : 0);
    abrupt_ = stop == nullptr && !is_blank(line_.back());
    ++number_;
    return true;
  }
}

bool Lines::next(char comment) {
  if (std::exchange(again_, false)) return true;
  for (std::size_t skipped = 0; next_raw();) {
    skipped += line_.size() + 1;
    while (!line_.empty() && (is_blank(line_.back()) || line_.back() == '\n'))
      line_.remove_suffix(1);
    if (!line_.empty() && (comment == '\0' || trimmed(line_).front() != comment)) return true;
    if (skipped > max_skipped_bytes) {
      refuse("more than " + std::to_string(max_skipped_bytes >> 20) +
             " MiB of blank lines and comments in a row: this is no matrix");
    }
  }
  line_ = {};
  return false;
}

void Lines::refuse(const std::string& cause) const {
  throw InputError(source_.name + ", line " + std::to_string(std::max<Index>(number_, 1)) + ": " +
                   cause);
}

}  // namespace toy
