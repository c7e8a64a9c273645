// To copy unset bytes is no fault, but to use the copy is. The pattern travels with the bytes. This
// class remembers where it has gone, and by which lines.
#pragma once

#include <map>

#include "emulator/report/words.hpp"

namespace emulator {

struct Trail {
  Region source;                         // which nothing wrote
  bool ignores_pitch = false;            // something has used the bytes between the source's rows
  std::vector<const CodePlace*> copies;  // the first comes first
  bool may_be_member = false;            // of a struct whose other members are set
};

class UnsetCopies {
 public:
  explicit UnsetCopies(Regions& regions) : regions_(regions) {}

  // The trail of unset bytes at this address of the region. It is empty unless they were copied.
  Trail trail_of(const Region& region, Address address) const;
  void forget(const Region& region) { in_regions_.erase(&region); }
  void note(const Region& target, Trail trail, const CodePlace* copy);
  void take_regions_of(const UnsetCopies& other) { in_regions_ = other.in_regions_; }
  bool is_target(const Region& region) const {
    return !in_regions_.empty() && in_regions_.count(&region) > 0;
  }

  // The same three, for the host's own memory. `shift` is the source's address minus the target's.
  void forget(Span span);
  void note(Span target, Address shift, Trail trail, const CodePlace* copy);
  struct Target {
    Span span;
    Address shift;
    Trail trail;
  };
  // None unless these bytes are such a copy, and are still unset.
  const Target* target_of(Span span) const;
  // For a memcpy within the host's own memory.
  void pass_on(Span from, Address to, const CodePlace* copy);

 private:
  const Target* target_at(Address address) const;

  Regions& regions_;
  std::map<const Region*, Trail> in_regions_;
  std::map<Address, Target> on_host_;  // by their ends
};

// `where` is as from in_kernel(), and empty for the host.
void report_unset(FaultLog& faults, const std::string& where, const Place& reader,
                  const CodePlace* place, const Trail& trail);

}  // namespace emulator
