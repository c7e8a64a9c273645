// CUDA's min and max, its integer intrinsics, and its loads and stores with cache hints.
#pragma once

#include <math.h>    // NOLINT: as in CUDA, the names are global
#include <stdint.h>  // NOLINT

#include <type_traits>

#include "vectors.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): CUDA sets the names

// These are CUDA's overloads and no more, so a call that nvcc finds ambiguous is ambiguous here.
#define MYTOY_MIN_MAX(prefix, Result, A, B) \
  inline Result prefix##min(A a, B b) {     \
    const Result x = a, y = b;              \
    return x < y ? x : y;                   \
  }                                         \
  inline Result prefix##max(A a, B b) {     \
    const Result x = a, y = b;              \
    return x < y ? y : x;                   \
  }
#define MYTOY_MIN_MAX_OF_WIDTH(Signed, Unsigned) \
  MYTOY_MIN_MAX(, Signed, Signed, Signed)        \
  MYTOY_MIN_MAX(, Unsigned, Unsigned, Unsigned)  \
  MYTOY_MIN_MAX(, Unsigned, Signed, Unsigned)    \
  MYTOY_MIN_MAX(, Unsigned, Unsigned, Signed)
MYTOY_MIN_MAX_OF_WIDTH(int, unsigned)
MYTOY_MIN_MAX_OF_WIDTH(long, unsigned long)
MYTOY_MIN_MAX_OF_WIDTH(long long, unsigned long long)
MYTOY_MIN_MAX(u, unsigned, unsigned, unsigned)
MYTOY_MIN_MAX(ll, long long, long long, long long)
MYTOY_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
#undef MYTOY_MIN_MAX
#undef MYTOY_MIN_MAX_OF_WIDTH

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(static_cast<double>(a), b); }
inline double max(float a, double b) { return fmax(static_cast<double>(a), b); }
inline double min(double a, float b) { return fmin(a, static_cast<double>(b)); }
inline double max(double a, float b) { return fmax(a, static_cast<double>(b)); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}
inline unsigned long long __brevll(unsigned long long x) {
  return uint64_t{__brev(static_cast<unsigned>(x))} << 32 | __brev(static_cast<unsigned>(x >> 32));
}

// Counts set bits from `base` on, downwards if `offset` is negative. Offset 0 tests `base` alone.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned bit = base; bit < 32; bit += step) {
    if ((mask >> bit & 1) != 0) offset -= step;
    if (offset == 0) return bit;
  }
  return ~0U;
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((uint64_t{high} << 32 | low) >> umin(shift, 32));
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, 32 - umin(shift, 32));
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= static_cast<unsigned>(bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
}

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) {
  const int64_t x = (a & 0x7fffff) - (a & 0x800000), y = (b & 0x7fffff) - (b & 0x800000);
  return static_cast<int>(x * y);
}
inline int __mulhi(int a, int b) { return static_cast<int>(int64_t{a} * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(uint64_t{a} * b >> 32);
}
inline long long __mul64hi(long long a, long long b) {
  return static_cast<long long>(static_cast<__int128_t>(a) * b >> 64);
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<__uint128_t>(a) * b >> 64);
}
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
inline int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
inline unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

// Dot products. The sums are unsigned so that they wrap.
#define MYTOY_DOTS(T, Bytes, Shorts)                                                   \
  inline T __dp4a(Bytes a, Bytes b, T sum) {                                           \
    return sum + static_cast<unsigned>(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w); \
  }                                                                                    \
  inline T __dp2a_lo(Shorts a, Bytes b, T sum) {                                       \
    return sum + static_cast<unsigned>(a.x * b.x + a.y * b.y);                         \
  }                                                                                    \
  inline T __dp2a_hi(Shorts a, Bytes b, T sum) {                                       \
    return sum + static_cast<unsigned>(a.x * b.z + a.y * b.w);                         \
  }                                                                                    \
  MYTOY_PACKED_DOT(__dp4a, T, Bytes, Bytes)                                            \
  MYTOY_PACKED_DOT(__dp2a_lo, T, Shorts, Bytes)                                        \
  MYTOY_PACKED_DOT(__dp2a_hi, T, Shorts, Bytes)
#define MYTOY_PACKED_DOT(name, T, A, B) \
  inline T name(T a, T b, T sum) {      \
    A x;                                \
    B y;                                \
    __builtin_memcpy(&x, &a, 4);        \
    __builtin_memcpy(&y, &b, 4);        \
    return name(x, y, sum);             \
  }
MYTOY_DOTS(int, char4, short2)
MYTOY_DOTS(unsigned, uchar4, ushort2)
#undef MYTOY_DOTS
#undef MYTOY_PACKED_DOT

// SIMD within a word: two parts of 16 bits, or four of 8.
namespace emulator::simd {

enum class Operation {
  add,
  add_clamped,
  subtract,
  subtract_clamped,
  distance,
  distance_clamped,
  sum_distances,
  average,
  half_sum,
  min,
  max,
  eq,
  ne,
  lt,
  le,
  gt,
  ge
};

inline int part(unsigned word, int shift, int bits, bool is_signed) {
  const unsigned top = word << (32 - shift - bits);
  return is_signed ? static_cast<int>(top) >> (32 - bits) : static_cast<int>(top >> (32 - bits));
}

inline int apply(Operation operation, int a, int b, int lowest, int highest) {
  switch (operation) {
    case Operation::add:
      return a + b;
    case Operation::add_clamped:
      return max(lowest, min(a + b, highest));
    case Operation::subtract:
      return a - b;
    case Operation::subtract_clamped:
      return max(lowest, min(a - b, highest));
    case Operation::distance:
    case Operation::sum_distances:
      return __builtin_abs(a - b);
    case Operation::distance_clamped:
      return min(__builtin_abs(a - b), highest);
    case Operation::average:
      return (a + b + (a + b < 0 ? -1 : 1)) / 2;
    case Operation::half_sum:
      return (a + b) / 2;
    case Operation::min:
      return min(a, b);
    case Operation::max:
      return max(a, b);
    case Operation::eq:
      return a == b ? -1 : 0;
    case Operation::ne:
      return a != b ? -1 : 0;
    case Operation::lt:
      return a < b ? -1 : 0;
    case Operation::le:
      return a <= b ? -1 : 0;
    case Operation::gt:
      return a > b ? -1 : 0;
    case Operation::ge:
      return a >= b ? -1 : 0;
  }
  return 0;
}

inline unsigned each_part(Operation operation, int bits, bool is_signed, unsigned a, unsigned b) {
  const int ones = (1 << bits) - 1, lowest = is_signed ? -(1 << (bits - 1)) : 0;
  unsigned result = 0;
  for (int shift = 0; shift < 32; shift += bits) {
    const unsigned value = ones & apply(operation, part(a, shift, bits, is_signed),
                                        part(b, shift, bits, is_signed), lowest, lowest + ones);
    result += operation == Operation::sum_distances ? value : value << shift;
  }
  return result;
}

}  // namespace emulator::simd

#define MYTOY_SIMD_PARTS(name, operation, bits, is_signed)                                         \
  inline unsigned __v##name(unsigned a, unsigned b) {                                              \
    return emulator::simd::each_part(emulator::simd::Operation::operation, bits, is_signed, a, b); \
  }
#define MYTOY_SIMD(name, operation, is_signed)        \
  MYTOY_SIMD_PARTS(name##2, operation, 16, is_signed) \
  MYTOY_SIMD_PARTS(name##4, operation, 8, is_signed)
#define MYTOY_SIMD_BOTH_SIGNS(name, operation) \
  MYTOY_SIMD(name##s, operation, true)         \
  MYTOY_SIMD(name##u, operation, false)
#define MYTOY_SIMD_COMPARISON(name, operation, is_signed)   \
  MYTOY_SIMD(cmp##name, operation, is_signed)               \
  inline unsigned __vset##name##2(unsigned a, unsigned b) { \
    return __vcmp##name##2(a, b) & 0x00010001;              \
  }                                                         \
  inline unsigned __vset##name##4(unsigned a, unsigned b) { \
    return __vcmp##name##4(a, b) & 0x01010101;              \
  }
#define MYTOY_SIMD_UNARY(name, operation)                                                   \
  inline unsigned __v##name##2(unsigned a) {                                                \
    return emulator::simd::each_part(emulator::simd::Operation::operation, 16, true, 0, a); \
  }                                                                                         \
  inline unsigned __v##name##4(unsigned a) {                                                \
    return emulator::simd::each_part(emulator::simd::Operation::operation, 8, true, 0, a);  \
  }
MYTOY_SIMD(add, add, false)
MYTOY_SIMD(addss, add_clamped, true)
MYTOY_SIMD(addus, add_clamped, false)
MYTOY_SIMD(sub, subtract, false)
MYTOY_SIMD(subss, subtract_clamped, true)
MYTOY_SIMD(subus, subtract_clamped, false)
MYTOY_SIMD(haddu, half_sum, false)
MYTOY_SIMD_BOTH_SIGNS(absdiff, distance)
MYTOY_SIMD_BOTH_SIGNS(sad, sum_distances)
MYTOY_SIMD_BOTH_SIGNS(avg, average)
MYTOY_SIMD_BOTH_SIGNS(min, min)
MYTOY_SIMD_BOTH_SIGNS(max, max)
MYTOY_SIMD_COMPARISON(eq, eq, false)
MYTOY_SIMD_COMPARISON(ne, ne, false)
MYTOY_SIMD_COMPARISON(lts, lt, true)
MYTOY_SIMD_COMPARISON(ltu, lt, false)
MYTOY_SIMD_COMPARISON(les, le, true)
MYTOY_SIMD_COMPARISON(leu, le, false)
MYTOY_SIMD_COMPARISON(gts, gt, true)
MYTOY_SIMD_COMPARISON(gtu, gt, false)
MYTOY_SIMD_COMPARISON(ges, ge, true)
MYTOY_SIMD_COMPARISON(geu, ge, false)
MYTOY_SIMD_UNARY(abs, distance)
MYTOY_SIMD_UNARY(absss, distance_clamped)
MYTOY_SIMD_UNARY(neg, subtract)
MYTOY_SIMD_UNARY(negss, subtract_clamped)
#undef MYTOY_SIMD_PARTS
#undef MYTOY_SIMD
#undef MYTOY_SIMD_BOTH_SIGNS
#undef MYTOY_SIMD_COMPARISON
#undef MYTOY_SIMD_UNARY

// The hints mean nothing here. Inlining puts each access at the line that asked for it.
#define MYTOY_LOAD(name)                                                 \
  template <typename T>                                                  \
  [[gnu::always_inline, gnu::artificial]] inline T name(const T* from) { \
    return *from;                                                        \
  }
#define MYTOY_STORE(name)                                                                      \
  template <typename T>                                                                        \
  [[gnu::always_inline, gnu::artificial]] inline void name(T* to, std::remove_cv_t<T> value) { \
    *to = value;                                                                               \
  }
MYTOY_LOAD(__ldg)
MYTOY_LOAD(__ldca)
MYTOY_LOAD(__ldcg)
MYTOY_LOAD(__ldcs)
MYTOY_LOAD(__ldlu)
MYTOY_LOAD(__ldcv)
MYTOY_STORE(__stwb)
MYTOY_STORE(__stcg)
MYTOY_STORE(__stcs)
MYTOY_STORE(__stwt)
#undef MYTOY_LOAD
#undef MYTOY_STORE
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
