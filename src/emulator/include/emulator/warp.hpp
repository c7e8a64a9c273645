// What the lanes of a warp do together.
#pragma once

#include <type_traits>

#include "emulator/calls.hpp"

namespace emulator {

template <typename T>
T shuffled(WarpCall call, unsigned mask, T value, int operand, int width) {
  return from_bits<T>(shuffle(call, mask, bits_of(value), operand, width, sizeof value,
                              std::is_floating_point_v<T>));
}

template <typename T, typename Combine>
T reduced(unsigned mask, T value, Combine combine) {
  std::uint64_t values[32];
  unsigned lanes = gather(mask, bits_of(value), values);
  T result = static_cast<T>(values[__builtin_ctz(lanes)]);
  while ((lanes &= lanes - 1) != 0)
    result = combine(result, static_cast<T>(values[__builtin_ctz(lanes)]));
  return result;
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): CUDA sets the names
inline void __syncwarp(unsigned mask = ~0U) { emulator::sync_warp(mask); }
// Lanes are active together if they call from the same place.
__attribute__((always_inline)) inline unsigned __activemask() { return emulator::active_lanes(); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return emulator::match(emulator::WarpCall::vote, mask, vote != 0).equal;
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0) == 0; }
inline int __uni_sync(unsigned mask, int vote) {
  const emulator::Match votes = emulator::match(emulator::WarpCall::vote, mask, vote != 0);
  return votes.equal == 0 || votes.equal == votes.lanes;
}

#define MYTOY_SHUFFLE(name, call, T, Operand)                                                   \
  inline T name(unsigned mask, T value, Operand operand, int width = 32) {                      \
    return emulator::shuffled(emulator::WarpCall::call, mask, value, static_cast<int>(operand), \
                              width);                                                           \
  }
#define MYTOY_EXCHANGES(T)                                                                   \
  MYTOY_SHUFFLE(__shfl_sync, shuffle, T, int)                                                \
  MYTOY_SHUFFLE(__shfl_up_sync, shuffle_up, T, unsigned)                                     \
  MYTOY_SHUFFLE(__shfl_down_sync, shuffle_down, T, unsigned)                                 \
  MYTOY_SHUFFLE(__shfl_xor_sync, shuffle_xor, T, int)                                        \
  inline unsigned __match_any_sync(unsigned mask, T value) {                                 \
    return emulator::match(emulator::WarpCall::match, mask, emulator::bits_of(value)).equal; \
  }                                                                                          \
  inline unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {                 \
    const emulator::Match found =                                                            \
        emulator::match(emulator::WarpCall::match, mask, emulator::bits_of(value));          \
    *all_equal = found.equal == found.lanes;                                                 \
    return found.equal == found.lanes ? mask : 0;                                            \
  }
MYTOY_EXCHANGES(int)
MYTOY_EXCHANGES(unsigned)
MYTOY_EXCHANGES(long)
MYTOY_EXCHANGES(unsigned long)
MYTOY_EXCHANGES(long long)
MYTOY_EXCHANGES(unsigned long long)
MYTOY_EXCHANGES(float)
MYTOY_EXCHANGES(double)

#define MYTOY_REDUCTION(name, T, result)                                                    \
  inline T __reduce_##name##_sync(unsigned mask, T value) {                                 \
    return emulator::reduced(mask, value, [](T a, T b) { return static_cast<T>(result); }); \
  }
MYTOY_REDUCTION(add, int, static_cast<unsigned>(a) + b)
MYTOY_REDUCTION(min, int, a < b ? a : b)
MYTOY_REDUCTION(max, int, a < b ? b : a)
MYTOY_REDUCTION(add, unsigned, a + b)
MYTOY_REDUCTION(min, unsigned, a < b ? a : b)
MYTOY_REDUCTION(max, unsigned, a < b ? b : a)
MYTOY_REDUCTION(and, unsigned, a& b)
MYTOY_REDUCTION(or, unsigned, a | b)
MYTOY_REDUCTION(xor, unsigned, a ^ b)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
