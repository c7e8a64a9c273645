// Which bytes nothing has written. New memory holds a pattern, so that needs no shadow memory, and
// stays true after a write that no tool sees, such as fread's. Only the rare stores of bytes that
// equal the pattern are remembered.
#pragma once

#include <set>

#include "emulator/execute/tool.hpp"

namespace emulator {

class UnsetBytes {
 public:
  // Of the host's memory, where a region or a block's shared memory starts anew.
  void forget(Span span);
  void forget(const Region& region);

  // Before the store.
  void note_store(const WarpAccess& access);
  // After the atomic.
  void note_atomic(const WarpAccess& access);
  void note_copy_into(const Region& region) { copied_into_.insert(&region); }

  // This is quick, and errs only towards yes.
  static bool may_be_unset(const WarpAccess& access);
  // `first` is where the host holds the start of the region, and `span` is in the host's memory
  // too.
  bool are_unset(const Region& region, Address first, Span span) const;
  // Whether the whole word of 8 bytes around the address holds the pattern.
  static bool is_word_untouched(const Region& region, Address first, Address address);

 private:
  void note_bytes(Span span);

  std::set<Address> stored_;
  std::set<const Region*> copied_into_;
};

}  // namespace emulator
