// For each piece of memory, who last wrote it, read it and used it atomically.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/execute/regions.hpp"

namespace emulator {

// Advances at every event that orders accesses.
using Tick = std::uint64_t;

// One access: its tick, its thread within the block, and its place in the code. 0 is none.
using Stamp = std::uint64_t;
constexpr Stamp first_stamp_of(Tick tick) { return tick << 26; }
constexpr Stamp stamp_of(Tick tick, int thread, unsigned site) {
  return first_stamp_of(tick) | static_cast<Stamp>(thread) << 16 | site;
}
constexpr Tick tick_of(Stamp stamp) { return stamp >> 26; }
constexpr int thread_of(Stamp stamp) { return static_cast<int>(stamp >> 16 & 1023); }
constexpr unsigned site_of(Stamp stamp) { return stamp & 0xFFFF; }

// One thread made both, between the same two ticks.
constexpr bool is_same_moment(Stamp a, Stamp b) { return a >> 16 == b >> 16; }

constexpr unsigned shadow_page_bytes = 4096;

// Some bytes within a page, which is shorter at a region's end.
struct Piece {
  unsigned first, bytes, page_bytes;
};

struct Cells {
  Stamp* first = nullptr;
  Stamp* last = nullptr;

  Stamp* begin() const { return first; }
  Stamp* end() const { return last; }
};

// A page's stamps of one kind. Its cells are as large as the accesses have allowed: a copy leaves
// one for the whole page, doubles one for each 8 bytes, and characters one for each byte.
class Plane {
 public:
  bool empty() const { return cells_ == nullptr; }

  Cells overlapping(Piece piece) const {
    if (empty()) return {};
    return {&cells_[piece.first >> shift_], &cells_[(piece.first + piece.bytes - 1) >> shift_] + 1};
  }

  // None unless each cell has this many bytes.
  Stamp* cells_of_size(unsigned bytes) const { return bytes == 1U << shift_ ? cells_.get() : nullptr; }
  // For an access that lies within one cell: its stamp. Otherwise a stamp that is newer than any.
  Stamp stamp_at(unsigned first, unsigned bytes) const {
    if (empty()) return 0;
    return bytes <= 1U << shift_ ? cells_[first >> shift_] : ~Stamp{0};
  }

  bool fits(Piece piece) const { return ((piece.first | piece.bytes) & ((1U << shift_) - 1)) == 0; }

  Piece part_in(const Stamp& cell, Piece piece) const {
    const unsigned start = static_cast<unsigned>(&cell - cells_.get()) << shift_;
    const unsigned first = std::max(start, piece.first);
    return {first, std::min(start + (1U << shift_), piece.first + piece.bytes) - first,
            piece.page_bytes};
  }

  Cells exactly(Piece piece) {
    if (empty() || !fits(piece)) split_for(piece);
    return overlapping(piece);
  }

 private:
  __attribute__((noinline)) void split_for(Piece piece) {
    const unsigned ends =
        piece.first + piece.bytes == piece.page_bytes ? piece.first : piece.first | piece.bytes;
    const auto shift = static_cast<unsigned>(__builtin_ctz(ends | 1U << shift_));
    if (!empty() && shift == shift_) return;
    const unsigned count = ((piece.page_bytes - 1) >> shift) + 1;
    auto cells = std::make_unique<Stamp[]>(count);
    for (unsigned i = 0; i < count && !empty(); ++i) cells[i] = cells_[i >> (shift_ - shift)];
    cells_ = std::move(cells);
    shift_ = shift;
  }

  std::unique_ptr<Stamp[]> cells_;
  unsigned shift_ = 12;
};

// The bytes of a page that one kernel or copy used, with one of its stamps.
struct Footprint {
  Stamp stamp;
  std::bitset<shadow_page_bytes> bytes;
};

// Accesses that do not race with each other. The planes hold the oldest and a recent one, as far
// apart as can be, so that what races with any in a kernel races with one of these. Streams can be
// waited for one by one, so those of further streams are kept too.
struct PlanePair {
  Plane oldest, recent;
  std::vector<Footprint> displaced;
  Tick follows_displaced = 0;  // the start of a task that is ordered after them all
};

struct ShadowPage {
  Plane writes;
  Stamp newest_write = 0;
  PlanePair reads, atomics;
};

struct Shadow {
  explicit Shadow(const Region& region)
      : region(region), pages(region.usable.bytes / shadow_page_bytes + 1) {}

  bool is_shared() const { return region.space == Space::shared; }

  const Region& region;
  std::vector<ShadowPage> pages;
};

}  // namespace emulator
