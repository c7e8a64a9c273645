// The short path of the race check. It does what RaceFinder would do, for a run of neighbouring
// lanes at a time.
#include "emulator/execute/instructions/lanewise.hpp"
#include "races.hpp"

namespace emulator {
namespace {

constexpr Stamp next_thread = stamp_of(0, 1, 0);

// Neighbouring lanes that take neighbouring values within one page.
struct Run {
  Piece piece;
  unsigned lane_bytes;
  int lanes;
  Stamp own;  // of the first of them

  bool is_whole_warp() const {
    return lanes == warp_size && lane_bytes >= 4 && (piece.first & (piece.bytes - 1)) == 0;
  }
};

// The cells that belong to the run's lanes, one each, or a single cell for all of them.
struct RunCells {
  Stamp* first;
  int count;
};

MYTOY_INLINE RunCells cells_in(const Plane& plane, const Run& run) {
  if (Stamp* cells = plane.cells_of_size(run.lane_bytes)) {
    cells += run.piece.first >> __builtin_ctz(run.lane_bytes);
    // The next block usually goes on where this run ends.
    for (const int bytes : {64, 128}) prefetch(cells + run.lanes, bytes);
    return {cells, run.lanes};
  }
  return {run.is_whole_warp() ? plane.warp_cell(run.piece) : nullptr, 1};
}

MYTOY_INLINE RunCells own_cells_in(Plane& plane, const Run& run) {
  if (run.is_whole_warp()) plane.make_warp_cell(run.piece);
  return cells_in(plane, run);
}

MYTOY_INLINE bool are_past(RunCells cells, const Run& run, const QuickOrder order) {
  s64 recent = 0;
  Stamp own = run.own;
  for (int i = 0; i < cells.count; ++i, own += next_thread)
    recent |= ~order.is_past(cells.first[i], own);
  return recent == 0;
}

MYTOY_INLINE bool are_past(const Plane& plane, const Run& run, const QuickOrder& order) {
  if (plane.empty()) return true;
  if (const RunCells cells = cells_in(plane, run); cells.first != nullptr)
    return are_past(cells, run, order);
  const Cells cells = plane.overlapping(run.piece);
  return std::all_of(cells.begin(), cells.end(),
                     [&](Stamp stamp) { return order.is_past_for_all(stamp); });
}

MYTOY_INLINE void leave_stamps(RunCells cells, Stamp own) {
  for (int i = 0; i < cells.count; ++i, own += next_thread) cells.first[i] = own;
}

MYTOY_INLINE bool remember_readers(Stamp* __restrict oldest, Stamp* __restrict recent, int count,
                                   Stamp own, const QuickOrder order) {
  s64 unsure = 0;
  for (int i = 0; i < count; ++i, own += next_thread) {
    const s64 first = order.distance(oldest[i], own);
    const s64 second = order.distance(recent[i], own);
    const s64 takes_oldest = QuickOrder::answer(first == 0);
    const s64 is_unsure = ~takes_oldest & (QuickOrder::answer(first == QuickOrder::unknown) |
                                           QuickOrder::answer(second == QuickOrder::unknown));
    const s64 takes_recent = ~(takes_oldest | is_unsure | QuickOrder::answer(first < second));
    unsure |= is_unsure;
    oldest[i] ^= (oldest[i] ^ own) & takes_oldest;
    recent[i] ^= (recent[i] ^ own) & takes_recent;
  }
  return unsure == 0;
}

MYTOY_INLINE bool read_run(ShadowPage& page, const Run& run, const QuickOrder& order) {
  if (page.newest_write >= order.past && !are_past(page.writes, run, order)) return false;
  const RunCells oldest = own_cells_in(page.reads.oldest, run);
  if (oldest.first == nullptr) return false;
  if (page.reads.recent.empty() && are_past(oldest, run, order)) {
    leave_stamps(oldest, run.own);
    return true;
  }
  const RunCells recent =
      oldest.count == 1 ? own_cells_in(page.reads.recent, run) : cells_in(page.reads.recent, run);
  return recent.first != nullptr && recent.count == oldest.count &&
         remember_readers(oldest.first, recent.first, oldest.count, run.own, order);
}

MYTOY_INLINE bool write_run(ShadowPage& page, const Run& run, const QuickOrder& order) {
  const RunCells writes = own_cells_in(page.writes, run);
  if (writes.first == nullptr || !page.reads.displaced.empty() || !are_past(writes, run, order))
    return false;
  if (page.newest_read >= order.past &&
      (!are_past(page.reads.oldest, run, order) || !are_past(page.reads.recent, run, order)))
    return false;
  leave_stamps(writes, run.own);
  return true;
}

MYTOY_INLINE Lanes check_runs(const WarpAccess& access, Lanes lanes, Shadow& shadow,
                              const QuickOrder& order, Stamp first_stamp) {
  const unsigned bytes = access.op->bytes;
  const bool writes = changes_memory(access.op->access);
  while (lanes != 0) {
    const int lane = first_lane(lanes);
    const u64 offset = access.offsets[lane];
    const std::size_t length = 1 + __builtin_ctzll(~(u64{access.neighbours & lanes} >> lane >> 1));
    const Piece piece = shadow.piece_at(offset, length * bytes);
    const Run run{piece, bytes, static_cast<int>(piece.bytes >> __builtin_ctz(bytes)),
                  first_stamp + lane * next_thread};
    ShadowPage& page = shadow.pages[offset / shadow_page_bytes];
    if (run.lanes == 0 || page.words != nullptr ||
        !(writes ? write_run(page, run, order) : read_run(page, run, order)))
      break;
    (writes ? page.newest_write : page.newest_read) = first_stamp;
    lanes &= static_cast<Lanes>(~u64{0} << (lane + run.lanes));
  }
  return lanes;
}

}  // namespace

Lanes check_quickly(const WarpAccess& access, Lanes lanes, Shadow& shadow, const QuickOrder& order,
                    Stamp first_stamp) {
  return with_best_vectors<check_runs>()(access, lanes, shadow, order, first_stamp);
}

}  // namespace emulator
