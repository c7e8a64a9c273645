#include "common/progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "common/text.hpp"

namespace toy {

Progress::Progress(std::string label)
    : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::show(double done, double total) {
  if (!terminal_ || watch_.elapsed_ms() < next_ms_) return;
  next_ms_ = watch_.elapsed_ms() + 100;
  shown_ = true;
  const std::string amount = total > 0 ? format_percent(done / total) : format_bytes(done);
  std::fprintf(stderr, "\r\033[K%s: %s", label_.c_str(), amount.c_str());
}

}  // namespace toy
