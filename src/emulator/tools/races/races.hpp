// Compares each access with the earlier ones at its address.
#pragma once

#include <string>
#include <vector>

#include "findings.hpp"
#include "waits.hpp"

namespace emulator {

// An access by one thread, or the part of a longer access that lies within one page of the shadow.
struct Visit {
  Site& site;
  Stamp stamp;
  const Shadow& shadow;
  ShadowPage& page;
  Piece piece;
  Address address;
  const WarpAccess* warp;  // none for the host or a copy
};

class RaceFinder {
 public:
  RaceFinder(Timeline& timeline, Sites& sites, Waits& waits, FaultLog& faults)
      : timeline_(timeline), sites_(sites), waits_(waits), faults_(faults) {}

  void read(const Visit& visit);
  void write(const Visit& visit);
  void change_atomically(const Visit& visit);

  // Fences and partial masks can order a store after two readers, and not after a third. In such a
  // kernel every reader is remembered for a while, and all accesses must come through this class.
  void remember_all_readers(bool remembers);
  bool remembers_all_readers() const { return remembers_all_readers_; }

  // Two stores of the same value are no race. A tool is told of a copy or a store by the host
  // before it happens, and without its value. So the verdict waits for this call, before the next
  // store.
  void settle();
  bool has_unsettled() const { return !unsettled_.empty(); }

 private:
  // What the access under way does, and what kind of earlier access it is compared with.
  enum class Role : std::uint8_t { reads, stores, atomic };
  struct Roles {
    Role now, before;
  };

  struct Unsettled {
    Race race;
    std::string old_bytes;  // if they stay as they are, there is no harm
  };

  void compare(const Visit& visit, PlanePair& pair, Roles roles);
  void compare(const Visit& visit, Plane& plane, Roles roles);
  Distance distance_of(Stamp stamp, const Visit& visit);
  void remember(const Visit& visit, PlanePair& pair);
  void displace(PlanePair& pair, Stamp stamp, Piece piece);
  void compare_displaced(const Visit& visit, PlanePair& pair, Roles roles);
  void compare_with_all_readers(const Visit& visit);
  Race race_with(const Visit& visit, Stamp before, Distance distance, Piece common);
  void compare_slowly(const Visit& visit, const Plane& plane, Stamp& cell, Roles roles);
  bool is_harmless(const Visit& visit, Stamp before, Distance distance, Roles roles);
  void judge(const Visit& visit, Stamp before, Distance distance, Piece common, Roles roles);
  void warn(Race race, bool is_for_this_access);
  void check_taking_of_lock(const Visit& visit);
  bool releases_lock(const Visit& visit);
  bool resets_counter(const Visit& visit);

  Timeline& timeline_;
  Sites& sites_;
  Waits& waits_;
  FaultLog& faults_;
  std::vector<Unsettled> unsettled_;
  bool repeats_store_ = false;  // the store under way races with another store
  bool remembers_all_readers_ = false;
  std::multimap<std::pair<const Shadow*, Address>, Stamp> all_readers_;
};

// quick.cpp. Nearly all accesses are a kernel's plain loads and stores, which surely do not race.
// This deals with such lanes, up to the first other lane, and returns the lanes that are left.
// `first_stamp` is the stamp of the warp's lane 0.
Lanes check_quickly(const WarpAccess& access, Lanes lanes, Shadow& shadow, const QuickOrder& order,
                    Stamp first_stamp);

}  // namespace emulator
