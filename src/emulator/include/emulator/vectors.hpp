// CUDA's vector types, with the sizes and alignments that they have under nvcc.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_VECTOR4(name, T, alignment) \
  struct alignas(alignment) name {        \
    T x, y, z, w;                         \
  };                                      \
  inline name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define MYTOY_VECTORS(name, T)                                       \
  struct name##1 {                                                   \
    T x;                                                             \
  };                                                                 \
  struct alignas(2 * sizeof(T)) name##2 {                            \
    T x, y;                                                          \
  };                                                                 \
  struct name##3 {                                                   \
    T x, y, z;                                                       \
  };                                                                 \
  inline name##1 make_##name##1(T x) { return {x}; }                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  MYTOY_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

// For four elements of eight bytes, CUDA 13 offers a choice of alignment.
#define MYTOY_WIDE_VECTORS(name, T) \
  MYTOY_VECTORS(name, T)            \
  MYTOY_VECTOR4(name##4_16a, T, 16) \
  MYTOY_VECTOR4(name##4_32a, T, 32)
// NOLINTEND(bugprone-macro-parentheses)

MYTOY_VECTORS(char, signed char)
MYTOY_VECTORS(uchar, unsigned char)
MYTOY_VECTORS(short, short)
MYTOY_VECTORS(ushort, unsigned short)
MYTOY_VECTORS(int, int)
MYTOY_VECTORS(uint, unsigned)
MYTOY_VECTORS(float, float)
MYTOY_WIDE_VECTORS(long, long)
MYTOY_WIDE_VECTORS(ulong, unsigned long)
MYTOY_WIDE_VECTORS(longlong, long long)
MYTOY_WIDE_VECTORS(ulonglong, unsigned long long)
MYTOY_WIDE_VECTORS(double, double)

#undef MYTOY_VECTOR4
#undef MYTOY_VECTORS
#undef MYTOY_WIDE_VECTORS

struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
  unsigned x, y, z;
};
