// What a GPU does with NaNs and subnormal numbers, where IEEE 754 leaves a choice.
#pragma once

#include <cmath>

#include "lanewise.hpp"

namespace emulator {

MYTOY_INLINE double quieted(double nan) {
  return bit_cast<double>(bit_cast<u64>(nan) | u64{1} << 51);
}

// A float has one NaN. A double keeps the bits of the first of these operands that is a NaN.
template <typename... Operands>
MYTOY_INLINE float settled(float result, Operands... /*operands*/) {
  return std::isnan(result) ? bit_cast<float>(0x7FFFFFFF) : result;
}
MYTOY_INLINE double settled(double result, double first, double second = 0, double third = 0) {
  const auto made = bit_cast<double>(u64{0xFFF8} << 48);
  const double nan = std::isnan(first)    ? first
                     : std::isnan(second) ? second
                     : std::isnan(third)  ? third
                                          : made;
  return std::isnan(result) ? quieted(nan) : result;
}

MYTOY_INLINE float without_subnormal(float a) {
  const auto bits = bit_cast<u32>(a);
  return bit_cast<float>((bits & 0x7F800000) == 0 ? bits & 0x80000000 : bits);
}

}  // namespace emulator
