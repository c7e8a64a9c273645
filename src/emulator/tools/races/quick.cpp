// The short paths of the race check. Each does what RaceFinder would do, for the common case.
#include "races.hpp"

namespace emulator {
namespace {

constexpr Stamp stamp_of_lane(Stamp first, int lane) { return first + stamp_of(0, lane, 0); }

// Calls `on_page` for the page of the first lane. That deals with some lanes, and takes them away.
template <typename OnPage>
MYTOY_INLINE Lanes page_by_page(const WarpAccess& access, Lanes lanes, Shadow& shadow, const OnPage& on_page) {
  while (lanes != 0) {
    const u64 number = access.offsets[first_lane(lanes)] / shadow_page_bytes;
    ShadowPage& page = shadow.pages[number];
    if (!page.atomics.oldest.empty() || !on_page(page, number * shadow_page_bytes, lanes)) break;
  }
  return lanes;
}

}  // namespace

Lanes read_quickly(const WarpAccess& access, Lanes all, Shadow& shadow, const QuickOrder order, Stamp first_stamp) {
  const unsigned bytes = access.op->bytes;
  const int shift = __builtin_ctz(bytes);
  return page_by_page(access, all, shadow, [&](ShadowPage& page, u64 start, Lanes& lanes) {
    Stamp* const oldest = page.reads.oldest.cells_of_size(bytes);
    Stamp* const recent = page.reads.recent.cells_of_size(bytes);
    const bool has_new_writes = page.newest_write >= order.past;
    if (oldest == nullptr) return false;
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const u64 offset = access.offsets[lane] - start;
      if (offset >= shadow_page_bytes) break;
      const Stamp own = stamp_of_lane(first_stamp, lane);
      if (has_new_writes && !order.is_past(page.writes.stamp_at(offset, bytes), own)) return false;
      const u64 cell = offset >> shift;
      if (order.is_past(oldest[cell], own)) {
        oldest[cell] = own;
        continue;
      }
      const Distance distance = order.distance(oldest[cell], own);
      if (recent == nullptr || distance == Distance::host) return false;
      const Distance other = order.is_past(recent[cell], own) ? Distance::ordered : order.distance(recent[cell], own);
      if (other == Distance::host) return false;
      if (other <= distance) recent[cell] = own;
    }
    return true;
  });
}

Lanes write_quickly(const WarpAccess& access, Lanes all, Shadow& shadow, const QuickOrder order, Stamp first_stamp) {
  const unsigned bytes = access.op->bytes;
  const int shift = __builtin_ctz(bytes);
  return page_by_page(access, all, shadow, [&](ShadowPage& page, u64 start, Lanes& lanes) {
    Stamp* const writes = page.writes.cells_of_size(bytes);
    if (writes == nullptr || !page.reads.displaced.empty()) return false;
    page.newest_write = first_stamp;
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const u64 offset = access.offsets[lane] - start;
      if (offset >= shadow_page_bytes) break;
      const Stamp own = stamp_of_lane(first_stamp, lane);
      if (!order.is_past(writes[offset >> shift], own) || !order.is_past(page.reads.oldest.stamp_at(offset, bytes), own) ||
          !order.is_past(page.reads.recent.stamp_at(offset, bytes), own))
        return false;
      writes[offset >> shift] = own;
    }
    return true;
  });
}

}  // namespace emulator
