// A warp is 32 threads, which are called its lanes.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

// Ends the program if the emulator's own invariant does not hold, in every kind of build.
#define MYTOY_ASSERT(condition) \
  ((condition) ? void() : ::emulator::invariant_failed(#condition, __FILE__, __LINE__))

// For the small functions in a loop over the lanes, which is vectorised only if they are inlined.
#define MYTOY_INLINE __attribute__((always_inline)) inline

namespace emulator {

[[noreturn]] void invariant_failed(const char* condition, const char* file, int line);

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

constexpr int warp_size = 32;

// A set of lanes, with a bit for each.
using Lanes = u32;
constexpr Lanes all_lanes = ~Lanes{0};

template <typename T>
using PerLane = std::array<T, warp_size>;

// A compiler can vectorise a look-up in these tables even where the CPU cannot shift each lane.
template <typename Bits>
constexpr PerLane<Bits> bit_of_each_lane() {
  PerLane<Bits> bits{};
  for (int lane = 0; lane < warp_size; ++lane) bits[lane] = Bits{1} << lane;
  return bits;
}
inline constexpr PerLane<Lanes> lane_bits = bit_of_each_lane<Lanes>();
inline constexpr PerLane<u64> wide_lane_bits = bit_of_each_lane<u64>();

MYTOY_INLINE bool has_lane(Lanes lanes, int lane) { return (lanes & lane_bits[lane]) != 0; }
inline int first_lane(Lanes lanes) { return __builtin_ctz(lanes); }
inline int count_of(Lanes lanes) {
  return lanes == all_lanes ? warp_size : __builtin_popcount(lanes);
}

// As in: for (const int lane : EachLane{lanes})
struct EachLane {
  Lanes rest;

  EachLane begin() const { return *this; }
  static EachLane end() { return {0}; }
  bool operator!=(EachLane other) const { return rest != other.rest; }
  int operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
};

template <typename T>
MYTOY_INLINE T read_as(const void* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <typename To, typename From>
MYTOY_INLINE To bit_cast(From value) {
  static_assert(sizeof(To) == sizeof(From));
  return read_as<To>(&value);
}

}  // namespace emulator
