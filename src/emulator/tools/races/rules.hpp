// Which accesses to one word may meet without any order. A word that is a flag, a lock or a bound
// allows some. execute/instructions/purposes.hpp says how such a word is known.
#pragma once

#include "sites.hpp"
#include "timeline.hpp"

namespace emulator {

// One of two accesses. A plain store that releases a lock counts as atomic.
struct Side {
  const Site& site;
  bool is_atomic;
};

// atomicAdd_block is not atomic for another block.
inline bool is_out_of_scope(const Site& a, const Site& b, Distance distance) {
  return distance >= Distance::grid && a.is_strong() && b.is_strong() &&
         (a.has_block_scope || b.has_block_scope);
}

inline bool may_meet(Side now, Side before, Distance distance) {
  if (is_out_of_scope(now.site, before.site, distance)) return false;
  // What one call of a library does within itself is not the user's fault.
  if (now.site.is_in_library && before.site.is_in_library && now.site.place == before.site.place &&
      distance <= Distance::grid)
    return true;
  const auto tolerates = [](Side one, Side writer) {
    return changes_memory(writer.site.kind) && (writer.is_atomic || writer.site.is_volatile()) &&
           one.site.tolerates(writer.site);
  };
  // That the earlier of two volatile stores has waited says nothing about the later one.
  const bool has_stored = before.site.kind == AccessKind::volatile_write;
  return (now.is_atomic && before.is_atomic) || tolerates(now, before) ||
         (!has_stored && tolerates(before, now));
}

}  // namespace emulator
