#include "races.hpp"

#include <cstring>

namespace emulator {
namespace {

constexpr std::size_t most_unsettled = 1 << 16;  // of one copy

Stamp latest_in(const PlanePair& pair, Piece piece) {
  Stamp latest = 0;
  for (const Plane* plane : {&pair.oldest, &pair.recent}) {
    for (const Stamp stamp : plane->overlapping(piece)) latest = std::max(latest, stamp);
  }
  return latest;
}

// Whether a lane stores what these of its bytes hold, once the lanes before it have stored.
bool keeps_value(const Visit& visit, unsigned first, unsigned bytes) {
  const WarpAccess& access = *visit.warp;
  const int lane = thread_of(visit.stamp) % warp_size;
  const auto stored = access.stored_by(lane);
  for (int other = lane - 1; other >= 0; --other) {
    if (has_lane(access.lanes, other) && access.offsets[other] == access.offsets[lane])
      return stored == access.stored_by(other);
  }
  return std::memcmp(&stored[first], access.bytes_of(lane) + first, bytes) == 0;
}

}  // namespace

inline void RaceFinder::compare(const Visit& visit, PlanePair& pair, Role role) {
  compare(visit, pair.oldest, role);
  compare(visit, pair.recent, role);
  if (!pair.displaced.empty()) compare_displaced(visit, pair);
}

inline void RaceFinder::compare(const Visit& visit, Plane& plane, Role role) {
  for (Stamp& cell : plane.overlapping(visit.piece)) {
    if (!timeline_.is_long_past(cell, visit.shadow.is_shared()) &&
        !is_same_moment(cell, visit.stamp))
      compare_slowly(visit, plane, cell, role);
  }
}

inline Distance RaceFinder::distance_of(Stamp stamp, const Visit& visit) {
  return timeline_.is_long_past(stamp, visit.shadow.is_shared()) ? Distance::ordered
                                                                 : timeline_.distance(stamp);
}

inline void RaceFinder::remember(const Visit& visit, PlanePair& pair) {
  Distance furthest = Distance::ordered;
  for (Stamp& cell : pair.oldest.exactly(visit.piece)) {
    const Distance distance = distance_of(cell, visit);
    if (distance == Distance::ordered) cell = visit.stamp;
    furthest = std::max(furthest, distance);
  }
  if (furthest == Distance::ordered) return;
  for (Stamp& cell : pair.recent.exactly(visit.piece)) {
    const Distance distance = distance_of(cell, visit);
    if (distance > furthest) continue;
    if (distance >= Distance::stream) displace(pair, cell, pair.recent.part_in(cell, visit.piece));
    cell = visit.stamp;
  }
}

void RaceFinder::displace(PlanePair& pair, Stamp stamp, Piece piece) {
  std::vector<Footprint>& all = pair.displaced;
  if (!all.empty() && timeline_.is_before_all_tasks(all.back().stamp)) all.clear();
  if (all.empty() || timeline_.actor_of(all.back().stamp).task != timeline_.actor_of(stamp).task)
    all.push_back({stamp, {}});
  for (unsigned i = 0; i < piece.bytes; ++i) all.back().bytes[piece.first + i] = true;
  pair.follows_displaced = 0;
}

void RaceFinder::compare_displaced(const Visit& visit, PlanePair& pair) {
  if (timeline_.is_before_all_tasks(pair.displaced.back().stamp)) return pair.displaced.clear();
  if (pair.follows_displaced == timeline_.task_start()) return;
  bool follows_all = timeline_.is_in_task();
  for (const Footprint& footprint : pair.displaced) {
    const Distance distance = distance_of(footprint.stamp, visit);
    if (distance == Distance::ordered) continue;
    follows_all = false;
    for (unsigned i = 0; i < visit.piece.bytes; ++i) {
      if (footprint.bytes[visit.piece.first + i])
        return report_race(faults_, race_with(visit, footprint.stamp, distance, visit.piece));
    }
  }
  if (follows_all) pair.follows_displaced = timeline_.task_start();
}

Race RaceFinder::race_with(const Visit& visit, Stamp before, Distance distance, Piece common) {
  return {{&visit.site, timeline_.actor(), thread_of(visit.stamp)},
          {&sites_.of(before), timeline_.actor_of(before), thread_of(before)},
          distance,
          &visit.shadow.region,
          {visit.address + (common.first - visit.piece.first), common.bytes}};
}

void RaceFinder::read(const Visit& visit) {
  compare(visit, visit.page.writes, Role::reads);
  if (!visit.site.is_volatile()) compare(visit, visit.page.atomics, Role::reads);
  remember(visit, visit.page.reads);
  visit.page.newest_read = visit.stamp;
}

void RaceFinder::write(const Visit& visit) {
  if (timeline_.is_in_kernel() && timeline_.thread_has_fenced() && hands_over(visit)) return;
  repeats_store_ = false;
  compare(visit, visit.page.writes, Role::stores);
  compare(visit, visit.page.reads, Role::stores);
  if (!visit.site.is_volatile() && !resets_counter(visit))
    compare(visit, visit.page.atomics, Role::stores);
  for (Stamp& cell : visit.page.writes.exactly(visit.piece)) cell = visit.stamp;
  visit.page.newest_write = visit.stamp;
}

void RaceFinder::change_atomically(const Visit& visit) {
  const Stamp last_read = latest_in(visit.page.reads, visit.piece);
  if (is_same_moment(last_read, visit.stamp)) sites_.of(last_read).peeks = true;
  compare(visit, visit.page.writes, Role::atomic);
  compare(visit, visit.page.reads, Role::atomic);
  remember(visit, visit.page.atomics);
}

// After a fence, a volatile store raises a flag, and any store to a lock releases it.
bool RaceFinder::hands_over(const Visit& visit) {
  const Tick since = visit.shadow.is_shared() ? timeline_.block_start() : timeline_.task_start();
  if (!visit.site.is_volatile() && tick_of(latest_in(visit.page.atomics, visit.piece)) < since)
    return false;
  change_atomically(visit);
  timeline_.release(visit.address, visit.shadow.is_shared());
  return true;
}

// Whoever drew the last number knows that the others have drawn theirs.
bool RaceFinder::resets_counter(const Visit& visit) {
  const Stamp latest = latest_in(visit.page.atomics, visit.piece);
  return timeline_.is_in_kernel() && tick_of(latest) >= timeline_.block_start() &&
         distance_of(latest, visit) == Distance::ordered;
}

// Volatile accesses count as atomic ones, except where they seem to stand in for a barrier, or for
// the fence before an atomic. What one call of a library does within itself is not the user's
// fault.
bool RaceFinder::are_harmless(const Visit& visit, const Site& other, Role role,
                              Distance distance) const {
  const Site& mine = visit.site;
  if (mine.is_in_library && other.is_in_library && mine.place == other.place) return true;
  if (!other.is_volatile()) return false;
  return role == Role::atomic || mine.kind == AccessKind::atomic_read ||
         (other.kind == AccessKind::atomic_read && mine.is_volatile()) ||
         (mine.is_volatile() && !visit.shadow.is_shared() && distance != Distance::warp &&
          !timeline_.block_has_used_atomics());
}

void RaceFinder::compare_slowly(const Visit& visit, const Plane& plane, Stamp& cell, Role role) {
  const Stamp before = cell;
  const Distance distance = timeline_.distance(before);
  if (distance == Distance::ordered) return;
  // The store stands for what it covers from now on, which spares later searches.
  if (role == Role::stores && plane.fits(visit.piece)) cell = 0;
  if (distance <= Distance::grid &&
      (are_harmless(visit, sites_.of(before), role, distance) || timeline_.is_fenced_off(before)))
    return;

  const Piece common = plane.part_in(cell, visit.piece);
  if (role == Role::stores && &plane == &visit.page.writes) repeats_store_ = true;
  const bool may_be_harmless = role == Role::stores && repeats_store_;
  if (may_be_harmless && visit.warp != nullptr &&
      keeps_value(visit, common.first - visit.piece.first, common.bytes))
    return;
  const Race race = race_with(visit, plane.at_byte(before, common.first), distance, common);
  if (!may_be_harmless || visit.warp != nullptr) {
    report_race(faults_, race);
  } else if (unsettled_.size() < most_unsettled) {
    unsettled_.push_back({race, std::string(pointer_to(race.span.first), race.span.bytes)});
  }
}

void RaceFinder::settle() {
  for (const auto& [race, old_bytes] : unsettled_) {
    if (std::memcmp(pointer_to(race.span.first), old_bytes.data(), old_bytes.size()) != 0)
      report_race(faults_, race);
  }
  unsettled_.clear();
}

}  // namespace emulator
