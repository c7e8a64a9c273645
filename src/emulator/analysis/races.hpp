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

  MYTOY_INLINE void read(const Visit& visit) {
    compare(visit, visit.page.writes, Role::reads);
    if (!visit.page.atomics.oldest.empty() && !visit.site.is_volatile())
      compare(visit, visit.page.atomics, Role::reads);
    remember(visit, visit.page.reads);
  }

  MYTOY_INLINE void write(const Visit& visit) {
    if (in_kernel() && timeline_.thread_has_fenced() && hands_over(visit)) return;
    note_store(visit);
    repeats_store_ = false;
    compare(visit, visit.page.writes, Role::stores);
    compare(visit, visit.page.reads, Role::stores);
    if (!visit.page.atomics.oldest.empty() && !visit.site.is_volatile() && !resets_counter(visit))
      compare(visit, visit.page.atomics, Role::stores);
    for (Stamp& cell : visit.page.writes.exactly(visit.piece)) cell = visit.stamp;
  }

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

  MYTOY_INLINE void compare(const Visit& visit, PlanePair& pair, Role role) {
    compare(visit, pair.oldest, role);
    compare(visit, pair.recent, role);
  }

  MYTOY_INLINE void compare(const Visit& visit, Plane& plane, Role role) {
    for (Stamp& cell : plane.overlapping(visit.piece)) {
      if (!timeline_.is_long_past(cell, visit.site.is_shared) && !is_same_moment(cell, visit.stamp))
        compare_slowly(visit, plane, cell, role);
    }
  }

  MYTOY_INLINE Distance distance_of(Stamp stamp, const Visit& visit) {
    return timeline_.is_long_past(stamp, visit.site.is_shared) ? Distance::ordered
                                                               : timeline_.distance(stamp);
  }

  MYTOY_INLINE void remember(const Visit& visit, PlanePair& pair) {
    Distance furthest = Distance::ordered;
    for (Stamp& cell : pair.oldest.exactly(visit.piece)) {
      const Distance distance = distance_of(cell, visit);
      if (distance == Distance::ordered) cell = visit.stamp;
      furthest = std::max(furthest, distance);
    }
    if (furthest == Distance::ordered) return;
    for (Stamp& cell : pair.recent.exactly(visit.piece)) {
      if (distance_of(cell, visit) <= furthest) cell = visit.stamp;
    }
  }

  MYTOY_INLINE void note_store(const Visit& visit) {
    visit.site.shadow->is_written = true;
    if (in_kernel() && running.thread->has_undefined_value) watch_for_undefined_value(visit);
  }

  void compare_slowly(const Visit& visit, const Plane& plane, Stamp& cell, Role role);
  bool are_relaxed(const Site& mine, const Site& other, Role role, Distance distance) const;
  bool hands_over(const Visit& visit);
  bool resets_counter(const Visit& visit);
  void watch_for_undefined_value(const Visit& visit);
  void settle_now();

  Timeline& timeline_;
  Sites& sites_;
  std::vector<Unsettled> unsettled_;
  bool repeats_store_ = false;  // the store under way races with another store
};

}  // namespace emulator
