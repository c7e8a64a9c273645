// Compares each access with the earlier ones at its address.
#pragma once

#include <string>
#include <vector>

#include "findings.hpp"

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
  RaceFinder(Timeline& timeline, Sites& sites, FaultLog& faults)
      : timeline_(timeline), sites_(sites), faults_(faults) {}

  void read(const Visit& visit);
  void write(const Visit& visit);
  void change_atomically(const Visit& visit);

  // Two stores of the same value are no race. A tool is told of a copy or a store by the host
  // before it happens, and without its value. So the verdict waits for this call, before the next
  // store.
  void settle();

 private:
  enum class Role { reads, stores, atomic };

  struct Unsettled {
    Race race;
    std::string old_bytes;  // if they stay as they are, there is no harm
  };

  void compare(const Visit& visit, PlanePair& pair, Role role);
  void compare(const Visit& visit, Plane& plane, Role role);
  Distance distance_of(Stamp stamp, const Visit& visit);
  void remember(const Visit& visit, PlanePair& pair);
  void displace(PlanePair& pair, Stamp stamp, Piece piece);
  void compare_displaced(const Visit& visit, PlanePair& pair);
  Race race_with(const Visit& visit, Stamp before, Distance distance, Piece common);
  void compare_slowly(const Visit& visit, const Plane& plane, Stamp& cell, Role role);
  bool are_harmless(const Visit& visit, const Site& other, Role role, Distance distance) const;
  bool hands_over(const Visit& visit);
  bool resets_counter(const Visit& visit);

  Timeline& timeline_;
  Sites& sites_;
  FaultLog& faults_;
  std::vector<Unsettled> unsettled_;
  bool repeats_store_ = false;  // the store under way races with another store
};

// quick.cpp. Nearly all accesses are a kernel's plain loads and stores, which surely do not race.
// This deals with such lanes, up to the first other lane, and returns the lanes that are left.
// `first_stamp` is the stamp of the warp's lane 0.
Lanes check_quickly(const WarpAccess& access, Lanes lanes, Shadow& shadow, const QuickOrder& order,
                    Stamp first_stamp);

}  // namespace emulator
