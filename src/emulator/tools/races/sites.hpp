// The places in the code that access memory. A stamp has room for only their numbers.
#pragma once

#include <deque>
#include <map>

#include "emulator/execute/code.hpp"
#include "shadow.hpp"

namespace emulator {

struct Site {
  const CodePlace* place = nullptr;
  AccessKind kind = AccessKind::read;
  bool is_in_library = false;
  unsigned number = 0;
  bool peeks = false;  // reads a value that its thread then changes atomically

  bool is_atomic() const {
    return kind == AccessKind::atomic_write || kind >= AccessKind::atomic_update;
  }
  bool is_volatile() const {
    return kind == AccessKind::volatile_read || kind == AccessKind::volatile_write ||
           kind == AccessKind::atomic_read;
  }
};

class Sites {
 public:
  Site& of(const CodePlace* place, AccessKind kind, bool is_in_library) {
    Site*& site = recent_[(address_of(place) / alignof(CodePlace) + static_cast<unsigned>(kind)) %
                          recent_.size()];
    if (site == nullptr || site->place != place || site->kind != kind ||
        site->is_in_library != is_in_library)
      site = &find({place, kind, is_in_library});
    return *site;
  }
  Site& of(Stamp stamp) { return all_[site_of(stamp)]; }

 private:
  Site& find(Site sought) {
    Site*& site = by_key_[{sought.place, sought.kind, sought.is_in_library}];
    // Beyond what a stamp can number, a race is still found, but names only its second line.
    sought.number = all_.size() < 0x10000 ? static_cast<unsigned>(all_.size()) : 0;
    return *(site != nullptr ? site : site = &all_.emplace_back(sought));
  }

  std::array<Site*, 1 << 10> recent_ = {};
  std::map<std::tuple<const CodePlace*, AccessKind, bool>, Site*> by_key_;
  std::deque<Site> all_ = std::deque<Site>(1);
};

}  // namespace emulator
