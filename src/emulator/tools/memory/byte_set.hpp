// A set of addresses, in which neighbours share their memory.
#pragma once

#include <algorithm>
#include <map>

#include "emulator/execute/regions.hpp"

namespace emulator {

class ByteSet {
 public:
  void add(Span span) {
    for (u64 group = span.first / 64; group * 64 < span.first + span.bytes; ++group)
      groups_[group] |= bits_of(span, group);
  }
  void add(const ByteSet& other) {
    for (const auto& [group, bits] : other.groups_) groups_[group] |= bits;
  }
  void remove(Span span) {
    for (auto at = groups_.lower_bound(span.first / 64); is_within(at, span);)
      at = (at->second &= ~bits_of(span, at->first)) == 0 ? groups_.erase(at) : std::next(at);
  }
  bool has_any_of(Span span) const {
    for (auto at = groups_.lower_bound(span.first / 64); is_within(at, span); ++at) {
      if ((at->second & bits_of(span, at->first)) != 0) return true;
    }
    return false;
  }

 private:
  using Groups = std::map<u64, u64>;  // for each 64 addresses, a bit for each

  bool is_within(Groups::const_iterator at, Span span) const {
    return at != groups_.end() && at->first * 64 < span.first + span.bytes;
  }
  static u64 bits_of(Span span, u64 group) {
    const auto bits_before = [&](Address address) {
      const u64 count = std::max(address, group * 64) - group * 64;
      return count >= 64 ? ~u64{0} : (u64{1} << count) - 1;
    };
    return bits_before(span.first + span.bytes) & ~bits_before(span.first);
  }

  Groups groups_;
};

}  // namespace emulator
