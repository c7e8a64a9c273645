// The places in the code that access memory. Each remembers the array that it used last.
#pragma once

#include <deque>
#include <unordered_map>

#include "../runtime/watcher.hpp"
#include "shadow.hpp"

namespace emulator {

struct Site {
  std::uintptr_t key = 0;
  Span known = {};           // may be used from here, while `generation` is current
  Shadow* shadow = nullptr;  // none if CUDA does not know that memory
  std::uint64_t generation = 0;
  unsigned number = 0;
  bool is_shared = false;

  const void* code = nullptr;
  Access::Kind kind = Access::read;
  bool peeks = false;  // reads a value that its thread then changes atomically
  bool has_raced = false;

  bool is_atomic() const { return kind >= Access::atomic_update; }
  bool is_volatile() const {
    return kind == Access::volatile_read || kind == Access::volatile_write;
  }
};

class Sites {
 public:
  // None unless it is in the cache.
  Site* recent(const Access& access, bool in_kernel) const {
    Site* site = recent_[slot_of(access)];
    return site != nullptr && site->key == key_of(access, in_kernel) ? site : nullptr;
  }
  Site& of(const Access& access, bool in_kernel) {
    Site* site = recent(access, in_kernel);
    return *(site != nullptr ? site
                             : recent_[slot_of(access)] = &find(key_of(access, in_kernel), access));
  }
  Site& of(Stamp stamp) { return all_[site_of(stamp)]; }

 private:
  static constexpr std::size_t slots = 1 << 13;

  // A function can run on both sides, which may use different memory.
  static std::uintptr_t key_of(const Access& access, bool in_kernel) {
    return reinterpret_cast<std::uintptr_t>(access.code) << 5 | access.kind << 1 |
           (in_kernel ? 1 : 0);
  }
  static std::size_t slot_of(const Access& access) {
    return (reinterpret_cast<std::uintptr_t>(access.code) + access.kind) % slots;
  }

  __attribute__((noinline)) Site& find(std::uintptr_t key, const Access& access) {
    Site*& site = by_key_[key];
    if (site != nullptr) return *site;
    site = &all_.emplace_back();
    site->key = key;
    site->code = access.code;
    site->kind = access.kind;
    // Beyond what a stamp can number, a race is still found, but names only its second line.
    site->number = all_.size() <= 0x10000 ? static_cast<unsigned>(all_.size() - 1) : 0;
    return *site;
  }

  std::array<Site*, slots> recent_ = {};
  std::unordered_map<std::uintptr_t, Site*> by_key_;
  std::deque<Site> all_ = std::deque<Site>(1);
};

}  // namespace emulator
