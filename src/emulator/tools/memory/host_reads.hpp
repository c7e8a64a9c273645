// The host's reads of unset bytes. A hook is not told what the host does with the value. If the
// host stores the very same bytes straight afterwards, it has copied them. Otherwise it has used
// them.
#pragma once

#include <deque>

#include "unset_copies.hpp"

namespace emulator {

class HostReads {
 public:
  HostReads(FaultLog& faults, Regions& regions, UnsetCopies& copies)
      : faults_(faults), regions_(regions), copies_(copies) {}

  // `shift` is as for UnsetCopies, and `object` is what the report calls the bytes.
  void reads_unset(Span span, Address shift, const Trail& trail, const CodePlace* place,
                   std::string object);
  // Before each access of the host. The region is none for ordinary memory.
  void accesses(Span span, const Region* region, AccessKind kind) {
    if (!open_.empty()) follow(span, region, kind);
  }
  // Decides every read that is still open.
  void settle();

 private:
  struct Read {
    std::string bytes;
    Address source;  // where the pattern has these bytes
    Trail trail;
    const CodePlace* place;
    std::string object;
    int accesses_left;
    bool is_copied = false;  // it stays open, because it may be stored again
  };

  void follow(Span span, const Region* region, AccessKind kind);
  void look_at_last_store();
  void close_oldest();

  FaultLog& faults_;
  Regions& regions_;
  UnsetCopies& copies_;
  std::deque<Read> open_;
  Span last_store_;
};

}  // namespace emulator
