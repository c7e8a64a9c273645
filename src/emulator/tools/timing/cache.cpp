#include "cache.hpp"

namespace emulator {

// calloc takes memory from the system only where an entry is used.
Cache::Cache(int bits)
    : entries_(static_cast<Entry*>(std::calloc(std::size_t{1} << bits, sizeof(Entry))), std::free),
      mask_((std::size_t{1} << bits) - 1) {
  if (entries_ == nullptr) throw std::bad_alloc();
}

// Each launch has its own tags, until they run out.
void Cache::empty() {
  first_tag_ += tags_in_launch;
  if (first_tag_ == 0) {
    std::memset(entries_.get(), 0, (mask_ + 1) * sizeof(Entry));
    first_tag_ = tags_in_launch;
  }
  new_lines_ = 0;
  gaps_ = {};
  lifetime_ = HUGE_VALF;
}

// A line takes its room for the whole of a short gap, and for a lifetime of a longer one.
void Cache::choose_lifetime(double lines, double reached_lines, double cycles) {
  lifetime_ = HUGE_VALF;
  if (new_lines_ <= reached_lines) return;
  double room = lines * cycles;
  double longer = new_lines_;
  for (const Gaps& alike : gaps_) longer += alike.count;
  for (const Gaps& alike : gaps_) {
    if (alike.count > 0 && alike.cycles / alike.count * longer > room) break;
    room -= alike.cycles;
    longer -= alike.count;
  }
  lifetime_ = static_cast<float>(room / longer);
}

}  // namespace emulator
