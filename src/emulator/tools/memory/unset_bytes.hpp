// Which bytes nothing has written. New memory holds a pattern, so that needs no shadow memory, and
// stays true after a write that no tool sees, such as fread's. Only the rare stores of bytes that
// equal the pattern are remembered.
#pragma once

#include <set>

#include "byte_set.hpp"
#include "emulator/execute/tool.hpp"

namespace emulator {

// `span` says from where the bytes have come.
bool equal_pattern(const char* bytes, Span span);
bool hold_pattern(Span span);
// A copy may have put each half of the pattern in the other's place.
bool hold_halves_of_pattern(Span span);
// Whether the byte is that of one of the halves.
inline bool may_start_pattern(Address address) {
  const char byte = *pointer_to(address);
  return byte == static_cast<char>(unset_pattern_at(address)) ||
         byte == static_cast<char>(unset_pattern_at(address + 4));
}

class UnsetBytes {
 public:
  // Of the host's memory, where a region or a block's shared memory starts anew.
  void forget(Span span) { stored_.remove(span); }
  void forget(const Region& region);

  // Before the store, for these lanes of one of its sources.
  void note_store(const WarpAccess& access, int source, Lanes lanes);
  // After the atomic.
  void note_atomic(const WarpAccess& access);
  void note_copy_into(const Region& region) { copied_into_.insert(&region); }

  void learn_from(const UnsetBytes& other) { stored_.add(other.stored_); }

  // This is quick, and errs only towards yes.
  static bool may_be_unset(const WarpAccess& access);
  // `first` is where the host holds the start of the region, and `span` is in the host's memory
  // too.
  bool are_unset(const Region& region, Address first, Span span) const;
  // The same, in a region into which unset bytes have been copied.
  bool are_unset_copy(const Region& region, Address first, Span span) const;
  // The next word of 4 bytes that may be unset, or the end of the span.
  static Address next_candidate(Span span);
  // Whether the whole word of 8 bytes around the address holds the pattern.
  static bool is_word_untouched(const Region& region, Address first, Address address);

 private:
  ByteSet stored_;
  std::set<const Region*> copied_into_;
};

}  // namespace emulator
