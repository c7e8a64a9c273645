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
  Purpose purpose = {};
  bool has_block_scope = false;
  bool is_in_library = false;
  bool skips_l1 = false;

  unsigned number = 0;
  // Where a thread has taken a lock, and has then come here without a fence that suffices.
  const CodePlace* unfenced_lock = nullptr;

  bool is_atomic() const {
    return kind == AccessKind::atomic_write || kind >= AccessKind::atomic_update;
  }
  bool is_volatile() const {
    return kind == AccessKind::volatile_read || kind == AccessKind::volatile_write;
  }
  // PTX's word for an access that is volatile or atomic.
  bool is_strong() const { return is_atomic() || is_volatile() || kind == AccessKind::atomic_read; }
  bool tolerates(const Site& writer) const {
    return (purpose.tolerates & just(writer.purpose.update)) != 0 ||
           (kind == AccessKind::volatile_read && writer.purpose.update == Update::none);
  }

  // All that tells sites at one place apart.
  unsigned manner() const {
    unsigned bits = static_cast<unsigned>(kind) << 11 | static_cast<unsigned>(purpose.update) << 8 |
                    purpose.tolerates;
    for (const bool flag :
         {purpose.is_heeded, purpose.is_awaited, purpose.is_update, has_block_scope, is_in_library})
      bits = bits << 1 | static_cast<unsigned>(flag);
    return bits;
  }
};

class Sites {
 public:
  // The Op is none for the host or a copy.
  Site& of(const CodePlace* place, AccessKind kind, const Op* op) {
    Recent& recent =
        recent_[((address_of(place) + address_of(op)) / 8 + static_cast<unsigned>(kind)) %
                recent_.size()];
    if (recent.site == nullptr || recent.op != op || recent.site->place != place ||
        recent.site->kind != kind)
      recent = {op, &find(op == nullptr ? Site{place, kind}
                                        : Site{place, kind, op->purpose, op->scope == Scope::block,
                                               op->is_in_library, op->skips_l1})};
    return *recent.site;
  }
  Site& of(Stamp stamp) { return all_[site_of(stamp)]; }
  // The same site, for a thread that uses the word as a flag or a lock.
  Site& tolerant(Site site) {
    site.purpose.tolerates = all_updates;
    return find(site);
  }

 private:
  struct Recent {
    const Op* op;
    Site* site;
  };

  __attribute__((noinline)) Site& find(Site sought) {
    Site*& site = by_key_[{sought.place, sought.manner()}];
    // Beyond what a stamp can number, a race is still found, but names only its second line.
    sought.number = all_.size() < 0x10000 ? static_cast<unsigned>(all_.size()) : 0;
    return *(site != nullptr ? site : site = &all_.emplace_back(sought));
  }

  std::array<Recent, 1 << 12> recent_ = {};
  std::map<std::pair<const CodePlace*, unsigned>, Site*> by_key_;
  std::deque<Site> all_ = std::deque<Site>(1);
};

}  // namespace emulator
