#include "races.hpp"

#include <cstring>

#include "rules.hpp"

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

SharedWords& words_of(ShadowPage& page) {
  if (page.words == nullptr) page.words = std::make_unique<SharedWords>();
  return *page.words;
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

inline void RaceFinder::compare(const Visit& visit, PlanePair& pair, Roles roles) {
  compare(visit, pair.oldest, roles);
  compare(visit, pair.recent, roles);
  if (!pair.displaced.empty()) compare_displaced(visit, pair, roles);
}

inline void RaceFinder::compare(const Visit& visit, Plane& plane, Roles roles) {
  for (Stamp& cell : plane.overlapping(visit.piece)) {
    if (!timeline_.is_long_past(cell, visit.shadow.is_shared()) &&
        !is_same_moment(cell, visit.stamp))
      compare_slowly(visit, plane, cell, roles);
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

void RaceFinder::compare_displaced(const Visit& visit, PlanePair& pair, Roles roles) {
  if (timeline_.is_before_all_tasks(pair.displaced.back().stamp)) return pair.displaced.clear();
  if (pair.follows_displaced == timeline_.task_start()) return;
  bool follows_all = timeline_.is_in_task();
  for (const Footprint& footprint : pair.displaced) {
    const Distance distance = distance_of(footprint.stamp, visit);
    if (distance == Distance::ordered) continue;
    follows_all = false;
    if (is_harmless(visit, footprint.stamp, distance, roles)) continue;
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
          {visit.address + (common.first - visit.piece.first), common.bytes},
          timeline_.is_in_kernel() ? waits_.place_of_a_wait(thread_of(visit.stamp)) : nullptr,
          timeline_.vain_wait_of_host()};
}

void RaceFinder::read(const Visit& visit) {
  compare(visit, visit.page.writes, {Role::reads, Role::stores});
  if (visit.page.words != nullptr)
    compare(visit, visit.page.words->atomics, {Role::reads, Role::atomic});
  remember(visit,
           visit.site.purpose.tolerates != 0 ? words_of(visit.page).peeks : visit.page.reads);
  visit.page.newest_read = visit.stamp;
  if (remembers_all_readers_ && !visit.site.purpose.is_awaited)
    all_readers_.emplace(std::pair(&visit.shadow, visit.address), visit.stamp);
}

void RaceFinder::write(const Visit& visit) {
  if (releases_lock(visit)) {
    change_atomically(visit);
    return timeline_.release(visit.address,
                             visit.shadow.is_shared() ? Scope::block : Scope::device);
  }
  if (visit.warp != nullptr && visit.site.is_volatile() && waits_.has_any())
    check_taking_of_lock(visit);
  repeats_store_ = false;
  compare(visit, visit.page.writes, {Role::stores, Role::stores});
  compare(visit, visit.page.reads, {Role::stores, Role::reads});
  if (SharedWords* words = visit.page.words.get()) {
    compare(visit, words->peeks, {Role::stores, Role::reads});
    if (!resets_counter(visit)) compare(visit, words->atomics, {Role::stores, Role::atomic});
  }
  if (remembers_all_readers_) compare_with_all_readers(visit);
  for (Stamp& cell : visit.page.writes.exactly(visit.piece)) cell = visit.stamp;
  visit.page.newest_write = visit.stamp;
}

void RaceFinder::change_atomically(const Visit& visit) {
  // Host code has no PTX that could show which read starts a loop of swaps.
  if (visit.site.kind == AccessKind::atomic_swap) {
    const Stamp last_read = latest_in(visit.page.reads, visit.piece);
    if (is_same_moment(last_read, visit.stamp))
      sites_.of(last_read).purpose.tolerates = all_updates;
  }
  SharedWords& words = words_of(visit.page);
  compare(visit, visit.page.writes, {Role::atomic, Role::stores});
  compare(visit, visit.page.reads, {Role::atomic, Role::reads});
  if (!words.peeks.oldest.empty()) compare(visit, words.peeks, {Role::atomic, Role::reads});
  if (visit.site.has_block_scope && !visit.shadow.is_shared()) {
    compare(visit, words.atomics, {Role::atomic, Role::atomic});
    remember(visit, words.block_atomics);
  } else if (!words.block_atomics.oldest.empty()) {
    compare(visit, words.block_atomics, {Role::atomic, Role::atomic});
  }
  remember(visit, words.atomics);
}

void RaceFinder::remember_all_readers(bool remembers) {
  remembers_all_readers_ = remembers;
  all_readers_.clear();
}

void RaceFinder::compare_with_all_readers(const Visit& visit) {
  const auto [first, end] = all_readers_.equal_range({&visit.shadow, visit.address});
  for (auto reader = first; reader != end; ++reader) {
    const Distance distance = distance_of(reader->second, visit);
    if (distance != Distance::ordered)
      judge(visit, reader->second, distance, visit.piece, {Role::stores, Role::reads});
  }
  all_readers_.erase(first, end);
}

void RaceFinder::check_taking_of_lock(const Visit& visit) {
  const int lane = thread_of(visit.stamp) % warp_size;
  u64 old_value = 0;
  std::memcpy(&old_value, visit.warp->bytes_of(lane), std::min(visit.piece.bytes, 8U));
  const Stamp other = waits_.stores(visit.stamp, visit.address,
                                    visit.shadow.is_shared() ? timeline_.actor().block : -1,
                                    old_value, read_as<u64>(visit.warp->stored_by(lane).data()));
  const Distance distance = other == 0 ? Distance::ordered : distance_of(other, visit);
  if (distance == Distance::ordered) return;
  Race race = race_with(visit, other, distance, visit.piece);
  race.takes_lock = true;
  report_race(faults_, race);
}

// After a fence, any store to a word that atomicCAS or atomicExch has taken.
bool RaceFinder::releases_lock(const Visit& visit) {
  if (visit.page.words == nullptr || !timeline_.is_in_kernel() || !timeline_.thread_has_fenced())
    return false;
  const Stamp latest = latest_in(visit.page.words->atomics, visit.piece);
  const Tick since = visit.shadow.is_shared() ? timeline_.block_start() : timeline_.task_start();
  return tick_of(latest) >= since &&
         (waits_.has_waited_for(thread_of(visit.stamp), visit.address) ||
          sites_.of(latest).purpose.tolerates != 0);
}

// Whoever drew the last number knows that the others have drawn theirs.
bool RaceFinder::resets_counter(const Visit& visit) {
  const Stamp latest = latest_in(visit.page.words->atomics, visit.piece);
  return timeline_.is_in_kernel() && tick_of(latest) >= timeline_.block_start() &&
         sites_.of(latest).purpose.is_heeded && distance_of(latest, visit) == Distance::ordered;
}

void RaceFinder::compare_slowly(const Visit& visit, const Plane& plane, Stamp& cell, Roles roles) {
  const Distance distance = timeline_.distance(cell);
  if (distance == Distance::ordered) return;
  const Piece common = plane.part_in(cell, visit.piece);
  judge(visit, plane.at_byte(cell, common.first), distance, common, roles);
  // The store stands for what it covers from now on, which spares later searches.
  if (roles.now == Role::stores && plane.fits(visit.piece)) cell = 0;
}

bool RaceFinder::is_harmless(const Visit& visit, Stamp before, Distance distance, Roles roles) {
  return may_meet({visit.site, roles.now == Role::atomic},
                  {sites_.of(before), roles.before == Role::atomic}, distance);
}

// Neither a barrier nor a stream orders the two.
void RaceFinder::judge(const Visit& visit, Stamp before, Distance distance, Piece common,
                       Roles roles) {
  if (is_harmless(visit, before, distance, roles)) return;
  const bool overwrites = roles.now == Role::stores && roles.before == Role::stores;
  const auto changes_nothing = [&] {
    return visit.warp != nullptr &&
           keeps_value(visit, common.first - visit.piece.first, common.bytes);
  };
  // A plain access also needs a fence after the flag was seen.
  const Site& mine = visit.site;
  const bool needs_fence =
      roles.now != Role::atomic && !mine.is_strong() && !mine.skips_l1 && !mine.is_in_library;
  const bool is_acquired =
      distance <= Distance::grid && needs_fence && timeline_.has_acquired(before);
  if (is_acquired || (distance <= Distance::grid && timeline_.has_seen(before))) {
    const bool lacks_fence = needs_fence && !is_acquired;
    if ((lacks_fence || sites_.of(before).unfenced_lock != nullptr) &&
        !(overwrites && changes_nothing()))
      warn(race_with(visit, before, distance, common), lacks_fence);
    return;
  }

  repeats_store_ |= overwrites;
  const bool may_be_harmless = roles.now == Role::stores && repeats_store_;
  if (may_be_harmless && changes_nothing()) return;
  const Race race = race_with(visit, before, distance, common);
  if (!may_be_harmless || visit.warp != nullptr) {
    report_race(faults_, race);
  } else if (unsettled_.size() < most_unsettled) {
    unsettled_.push_back({race, std::string(pointer_to(race.span.first), race.span.bytes)});
  }
}

// Either the access under way lacks its fence, or the earlier one does.
void RaceFinder::warn(Race race, bool is_for_this_access) {
  if (!is_for_this_access) {
    std::swap(race.now, race.before);
    race.wait = race.now.site->unfenced_lock;
  }
  warn_of_missing_fence(faults_, race);
}

void RaceFinder::settle() {
  for (const auto& [race, old_bytes] : unsettled_) {
    if (std::memcmp(pointer_to(race.span.first), old_bytes.data(), old_bytes.size()) != 0)
      report_race(faults_, race);
  }
  unsettled_.clear();
}

}  // namespace emulator
