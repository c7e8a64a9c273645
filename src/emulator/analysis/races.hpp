// Compares each access with the earlier ones at its address.
#pragma once

#include <string>
#include <vector>

#include "findings.hpp"

// These run for every access.
#define MYTOY_INLINE __attribute__((always_inline))

namespace emulator {

// An access, or the part of it that lies within one page of the shadow.
struct Visit {
  Site& site;
  Stamp stamp;
  ShadowPage& page;
  Piece piece;
  const char* address;
};

class RaceFinder {
 public:
  RaceFinder(Timeline& timeline, Sites& sites) : timeline_(timeline), sites_(sites) {}

  // Nearly all accesses are a kernel's plain reads and writes of one cell, which surely do not
  // race. These two deal with those, and return false for any other.
  MYTOY_INLINE bool read_quickly(const Site& site, ShadowPage& page, unsigned first,
                                 unsigned bytes) {
    const Stamp own = stamp_of(timeline_.now(), running.thread->number, site.number);
    Stamp* oldest = page.reads.oldest.cell_at(first, bytes);
    if (oldest == nullptr || !page.atomics.oldest.empty() ||
        !is_surely_past(page.writes.stamp_at(first, bytes), own, site))
      return false;
    if (is_surely_past(*oldest, own, site)) {
      *oldest = own;
      return true;
    }
    Stamp* recent = page.reads.recent.cell_at(first, bytes);
    const Distance distance = timeline_.quick_distance(*oldest);
    if (recent == nullptr || distance == Distance::ordered) return false;
    if (is_surely_past(*recent, own, site)) {
      *recent = own;
      return true;
    }
    const Distance other = timeline_.quick_distance(*recent);
    if (other != Distance::ordered && other <= distance) *recent = own;
    return other != Distance::ordered;
  }

  MYTOY_INLINE bool write_quickly(const Site& site, ShadowPage& page, unsigned first,
                                  unsigned bytes) {
    const Stamp own = stamp_of(timeline_.now(), running.thread->number, site.number);
    Stamp* cell = page.writes.cell_at(first, bytes);
    if (cell == nullptr || !page.atomics.oldest.empty() || !unsettled_.empty() ||
        !page.reads.displaced.empty() || running.thread->has_undefined_value ||
        !is_surely_past(*cell, own, site) ||
        !is_surely_past(page.reads.oldest.stamp_at(first, bytes), own, site) ||
        !is_surely_past(page.reads.recent.stamp_at(first, bytes), own, site))
      return false;
    *cell = own;
    site.shadow->is_written = true;
    return true;
  }

  void read(const Visit& visit);
  void write(const Visit& visit);
  void change_atomically(const Visit& visit);

  // A hook runs before its store. So what depends on the stored value waits until this is called,
  // which must be before the next store.
  MYTOY_INLINE void settle() {
    if (!unsettled_.empty()) settle_now();
  }

 private:
  enum class Role { reads, stores, atomic };

  struct Unsettled {
    Race race;
    std::string old_bytes;          // if they stay as they are, there is no harm
    UndefinedValue undefined = {};  // in place of a race
  };

  MYTOY_INLINE bool is_surely_past(Stamp stamp, Stamp own, const Site& site) const {
    return timeline_.is_long_past(stamp, site.is_shared) || is_same_moment(stamp, own);
  }

  void compare(const Visit& visit, PlanePair& pair, Role role);
  void compare(const Visit& visit, Plane& plane, Role role);
  Distance distance_of(Stamp stamp, const Visit& visit);
  void remember(const Visit& visit, PlanePair& pair);
  void displace(PlanePair& pair, Stamp stamp, Piece piece);
  void compare_displaced(const Visit& visit, PlanePair& pair);
  Race race_with(const Visit& visit, Stamp before, Distance distance, Piece common);
  void note_store(const Visit& visit);
  void compare_slowly(const Visit& visit, const Plane& plane, Stamp& cell, Role role);
  bool are_relaxed(const Site& mine, const Site& other, Role role, Distance distance) const;
  bool hands_over(const Visit& visit);
  bool resets_counter(const Visit& visit);
  void settle_now();

  Timeline& timeline_;
  Sites& sites_;
  std::vector<Unsettled> unsettled_;
  bool repeats_store_ = false;  // the store under way races with another store
};

}  // namespace emulator
