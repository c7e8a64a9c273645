// Which lines a cache holds, and since when.
//
// A GPU runs thousands of warps at once, and the emulator runs one after another. So the order of
// the accesses says little about what has pushed a line out. Each access carries the time on its
// warp's clock instead. A line stays for a lifetime after each use. The lifetime is chosen so that
// the cache is just full on average.
#pragma once

#include <cmath>
#include <cstdlib>
#include <memory>

#include "emulator/execute/lanes.hpp"

namespace emulator {

// A bit for each of a line's four sectors.
using Sectors = unsigned;

class Cache {
 public:
  struct Entry {
    u32 tag;
    std::uint8_t held;           // sectors
    std::uint8_t written;        // those of them that DRAM lacks
    std::uint8_t written_bytes;  // up to a line's
    float first_use, last_use;
    float arrives_at;
  };

  // It tells 2^bits lines apart, which must be far more than the real cache holds.
  explicit Cache(int bits);

  void empty();

  // The table is larger than the host's own caches. This hides some of the wait for an entry.
  void prefetch(std::size_t place) const { __builtin_prefetch(&entries_[place & mask_]); }

  // The entry holds no sector if the line is new, or has been pushed out.
  Entry& at(std::size_t place, u32 tag, float now) {
    Entry& entry = entries_[place & mask_];
    tag = first_tag_ + tag % tags_in_launch;
    if (entry.tag != tag) {
      ++new_lines_;
      return entry = {tag, 0, 0, 0, now, now, 0};
    }
    const float gap = std::max(now - entry.last_use, entry.first_use - now);
    if (gap < 1) return entry;
    Gaps& alike = gaps_[((bit_cast<u32>(gap) >> 23) - 127) % gaps_.size()];
    ++alike.count;
    alike.cycles += gap;
    if (gap > lifetime_) entry = {tag, 0, 0, 0, now, entry.last_use, 0};
    entry.first_use = std::min(entry.first_use, now);
    entry.last_use = std::max(entry.last_use, now);
    return entry;
  }

  // All accesses so far would have come within so many cycles. No line leaves before the accesses
  // have touched `reached_lines`, which is the part of the cache that they can have used.
  void choose_lifetime(double lines, double reached_lines, double cycles);

 private:
  static constexpr u32 tags_in_launch = 1 << 20;
  // Between two uses of a line. There is one for each power of 2.
  struct Gaps {
    double count = 0, cycles = 0;
  };

  std::unique_ptr<Entry[], decltype(&std::free)> entries_;
  std::size_t mask_;
  u32 first_tag_ = 0;
  double new_lines_ = 0;
  std::array<Gaps, 64> gaps_{};
  float lifetime_ = HUGE_VALF;
};

}  // namespace emulator
