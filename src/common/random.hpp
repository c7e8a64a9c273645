// Seeded numbers that are the same on every machine, which <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <string_view>

namespace toy {

// Number `position` of the SplitMix64 sequence that starts at `seed`. Threads can draw in any
// order.
constexpr std::uint64_t random_at(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = seed + (position + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// A number that stands for a text, for seeds and for the names of cached files.
constexpr std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = text.size();
  for (const char letter : text) hash = random_at(hash, static_cast<unsigned char>(letter));
  return hash;
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits() { return random_at(seed_, position_++); }
  // From 0 to limit - 1.
  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(limit));
  }
  // From 0 up to, but never, 1.
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

 private:
  std::uint64_t seed_;
  std::uint64_t position_ = 0;
};

}  // namespace toy
