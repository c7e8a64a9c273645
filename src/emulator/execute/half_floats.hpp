// Floats of 16 bits: IEEE's half, which PTX calls f16, and bfloat16.
#pragma once

#include <algorithm>

#include "lanes.hpp"

namespace emulator {

// These two read the lower 16 bits. A GPU gives a half's NaN the bits of its usual NaN.
MYTOY_INLINE float from_bfloat(u32 bits) { return bit_cast<float>(bits << 16); }
MYTOY_INLINE float from_half(u32 bits) {
  const u32 size = bits & 0x7FFF;
  const u32 of_normal = (size << 13) + (u32{127 - 15} << 23);
  const u32 of_subnormal = bit_cast<u32>(static_cast<float>(static_cast<s32>(size)) * 0x1p-24F);
  const u32 own = size < 0x400 ? of_subnormal : size < 0x7C00 ? of_normal : 0x7F800000;
  return bit_cast<float>(size > 0x7C00 ? 0x7FFFFFFF : own | (bits & 0x8000) << 16);
}

struct HalfFormat {
  int fraction_bits;
  int least_exponent;  // of a normal number

  constexpr u32 infinity() const { return 0x7FFFU >> fraction_bits << fraction_bits; }
  constexpr u32 one() const { return static_cast<u32>(1 - least_exponent) << fraction_bits; }
  float widened(u32 bits) const { return fraction_bits == 7 ? from_bfloat(bits) : from_half(bits); }

  // `mode` counts to nearest, towards zero, down and up. The host's own rounding plays no part.
  u32 rounded(double value, int mode = 0) const {
    const auto bits = bit_cast<u64>(value);
    const bool is_negative = bits >> 63 != 0;
    const u32 sign = is_negative ? 0x8000 : 0;
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
    if (exponent == 1024) return bits << 12 != 0 ? 0x7FFF : sign | infinity();
    const u64 digits = bits << 12 >> 12 | (exponent > -1023 ? u64{1} << 52 : 0);
    const int dropped = std::min(52 - fraction_bits + std::max(least_exponent - exponent, 0), 60);
    const u64 kept = digits >> dropped;
    const u64 rest = digits - (kept << dropped);
    const bool goes_outwards = mode == (is_negative ? 2 : 3);
    const bool grows =
        mode == 0 ? rest + (kept & 1) > u64{1} << (dropped - 1) : goes_outwards && rest != 0;
    const u64 size = (static_cast<u64>(std::max(exponent - least_exponent, 0)) << fraction_bits) +
                     kept + (grows ? 1 : 0);
    return sign |
           static_cast<u32>(std::min<u64>(size, infinity() - (mode == 0 || goes_outwards ? 0 : 1)));
  }
};

constexpr HalfFormat half_format{10, -14};
constexpr HalfFormat bfloat_format{7, -126};

}  // namespace emulator
