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
using Tick = std::int64_t;

// One access: its tick, its thread within the block, and its place in the code. 0 is none.
using Stamp = std::int64_t;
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
// one for the whole page, doubles one for each 8 bytes, and characters one for each byte. Where
// whole warps take runs of neighbouring values, one cell has the stamp of lane 0 for each run.
class Plane {
 public:
  bool empty() const { return cells_ == nullptr; }

  Cells overlapping(Piece piece) const {
    if (empty()) return {};
    return {&cells_[piece.first >> shift_], &cells_[(piece.first + piece.bytes - 1) >> shift_] + 1};
  }

  // None unless each cell has this many bytes, all of which one thread has accessed.
  Stamp* cells_of_size(unsigned bytes) const {
    return bytes == 1U << shift_ && !holds_warps_ ? cells_.get() : nullptr;
  }
  // None unless each cell is the run of a whole warp, and has this many bytes.
  Stamp* warp_cell(Piece run) const {
    return run.bytes == 1U << shift_ && holds_warps_ ? &cells_[run.first >> shift_] : nullptr;
  }
  // The same, but it makes such cells if no single thread has left a stamp.
  Stamp* make_warp_cell(Piece run) {
    if (!holds_warps_ && run.bytes <= 1U << shift_) {
      split_to(__builtin_ctz(run.bytes), run.page_bytes);
      holds_warps_ = true;
    }
    return warp_cell(run);
  }
  void split_warps(unsigned page_bytes) {
    if (holds_warps_) split_to(shift_ - 5, page_bytes);
  }
  // The stamp of the thread that has accessed this byte of the cell.
  Stamp at_byte(Stamp cell, unsigned byte) const {
    return holds_warps_ && cell != 0
               ? cell + stamp_of(0, static_cast<int>((byte >> (shift_ - 5)) % warp_size), 0)
               : cell;
  }

  bool fits(Piece piece) const { return (ends_of(piece) & ((1U << shift_) - 1)) == 0; }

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
  // The page's last cell may be shorter than the others.
  static unsigned ends_of(Piece piece) {
    return piece.first + piece.bytes == piece.page_bytes ? piece.first : piece.first | piece.bytes;
  }

  void split_for(Piece piece) {
    const auto shift = static_cast<unsigned>(__builtin_ctz(ends_of(piece) | 1U << shift_));
    split_to(holds_warps_ && shift < shift_ ? std::min(shift, shift_ - 5) : shift,
             piece.page_bytes);
  }

  __attribute__((noinline)) void split_to(unsigned shift, unsigned page_bytes) {
    if (!empty() && shift == shift_) return;
    const unsigned count = ((page_bytes - 1) >> shift) + 1;
    auto cells = std::make_unique<Stamp[]>(count);
    for (unsigned i = 0; i < count && !empty(); ++i)
      cells[i] = at_byte(cells_[i >> (shift_ - shift)], i << shift);
    cells_ = std::move(cells);
    shift_ = shift;
    holds_warps_ = false;
  }

  std::unique_ptr<Stamp[]> cells_;
  unsigned shift_ = 12;
  bool holds_warps_ = false;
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

// Few pages have these. They have planes of their own, so that an access which is harmless cannot
// displace one that is not.
struct SharedWords {
  PlanePair atomics;
  PlanePair block_atomics;  // those of them that hold only within their block
  PlanePair peeks;          // reads that tolerate some writes
};

struct ShadowPage {
  Plane writes;
  PlanePair reads;
  std::unique_ptr<SharedWords> words;
  Stamp newest_write = 0, newest_read = 0;  // only their ticks count
};

struct Shadow {
  explicit Shadow(const Region& region)
      : region(region), pages(region.usable.bytes / shadow_page_bytes + 1) {}

  // Those of the bytes from this offset on that lie in one page.
  Piece piece_at(std::size_t offset, std::size_t bytes) const {
    const auto first = static_cast<unsigned>(offset % shadow_page_bytes);
    const auto page_bytes = static_cast<unsigned>(
        std::min<std::size_t>(region.usable.bytes - (offset - first), shadow_page_bytes));
    return {first, static_cast<unsigned>(std::min<std::size_t>(bytes, page_bytes - first)),
            page_bytes};
  }
  bool is_shared() const { return region.space == Space::shared; }

  const Region& region;
  std::vector<ShadowPage> pages;
};

}  // namespace emulator
