// CUDA's math functions that the C library lacks, and its floating-point intrinsics. Arithmetic
// with a rounding mode and conversions are exact. The rest may differ from a GPU in the last bits.
#pragma once

#include <fenv.h>    // NOLINT: as in CUDA, the names are global
#include <math.h>    // NOLINT
#include <stdint.h>  // NOLINT

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): CUDA sets the names
namespace emulator::floats {

// The compiler cannot fuse a multiplication and an addition across this.
template <typename T>
inline T unfused(T x) {
  const volatile T stored = x;
  return stored;
}

enum class Operation { add, multiply, divide, root, fused };

// Has no hooks, so that no other CUDA thread can run while the processor's mode is changed.
template <typename T>
__attribute__((noinline, no_sanitize("thread"))) T directed(int mode, Operation operation, T a,
                                                            T b = 0, T c = 0) {
  const volatile T x = a, y = b, z = c;
  volatile T result = 0;
  const int usual_mode = fegetround();
  fesetround(mode);
  switch (operation) {
    case Operation::add:
      result = x + y;
      break;
    case Operation::multiply:
      result = x * y;
      break;
    case Operation::divide:
      result = x / y;
      break;
    case Operation::root:
      result = sizeof(T) == 4 ? __builtin_sqrtf(x) : __builtin_sqrt(x);
      break;
    case Operation::fused:
      result = sizeof(T) == 4 ? __builtin_fmaf(x, y, z) : __builtin_fma(x, y, z);
      break;
  }
  fesetround(usual_mode);
  return result;
}

// A long double holds every double and every 64-bit integer exactly.
template <typename T>
inline T narrow(int mode, long double exact) {
  const T nearest = static_cast<T>(exact), infinity = INFINITY;
  if (mode == FE_TOWARDZERO) mode = exact < 0 ? FE_UPWARD : FE_DOWNWARD;
  if (mode == FE_UPWARD && nearest < exact) return nextafter(nearest, infinity);
  if (mode == FE_DOWNWARD && nearest > exact) return nextafter(nearest, -infinity);
  return nearest;
}

// On a GPU a NaN becomes 0 if both types have 32 bits, and the top bit alone if not.
template <typename Integer>
inline Integer saturate(double whole, bool from_float) {
  constexpr bool is_signed = static_cast<Integer>(-1) < 1;
  constexpr uint64_t top_bit = uint64_t{1} << (8 * sizeof(Integer) - 1);
  constexpr Integer lowest = static_cast<Integer>(is_signed ? top_bit : 0);
  if (__builtin_isnan(whole))
    return from_float && sizeof(Integer) == 4 ? 0 : static_cast<Integer>(top_bit);
  if (whole <= static_cast<double>(lowest)) return lowest;
  if (whole >= (is_signed ? 1.0 : 2.0) * top_bit) return ~lowest;
  return static_cast<Integer>(whole);
}

// The power series of the modified Bessel function of order 0 or 1. No term cancels another.
inline double bessel_i(int order, long double x) {
  long double term = order == 0 ? 1 : x / 2, sum = term;
  for (int k = 1; k < 1000 && fabsl(term) > 0x1p-64L * fabsl(sum); ++k) {
    term *= x * x / (4 * k * (k + order));
    sum += term;
  }
  return __builtin_isnan(x) ? NAN : static_cast<double>(sum);
}

}  // namespace emulator::floats

// Some versions of glibc declare some of these, so they have its linkage and its noexcept.
extern "C" {
inline double rsqrt(double x) noexcept { return 1 / sqrt(x); }
inline double sinpi(double x) noexcept {
  double turn = remainder(x, 2.0);
  if (fabs(turn) > 0.5) turn = copysign(1.0, turn) - turn;
  return turn == 0 ? copysign(0.0, x) : sin(M_PI * turn);
}
inline double cospi(double x) noexcept {
  const double turn = fabs(remainder(x, 2.0));
  return turn < 0.25 ? cos(M_PI * turn) : sin(M_PI * (0.5 - turn));
}
inline float rsqrtf(float x) noexcept { return static_cast<float>(rsqrt(x)); }
inline float sinpif(float x) noexcept { return static_cast<float>(sinpi(x)); }
inline float cospif(float x) noexcept { return static_cast<float>(cospi(x)); }

inline float __expf(float x) noexcept { return expf(x); }
inline float __exp10f(float x) noexcept { return exp10f(x); }
inline float __logf(float x) noexcept { return logf(x); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __log10f(float x) noexcept { return log10f(x); }
inline float __sinf(float x) noexcept { return sinf(x); }
inline float __cosf(float x) noexcept { return cosf(x); }
inline float __tanf(float x) noexcept { return tanf(x); }
inline float __tanhf(float x) noexcept { return tanhf(x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept {
  *sine = sinf(x);
  *cosine = cosf(x);
}
// A GPU goes by way of the logarithm, so a negative base gives a NaN.
inline float __powf(float x, float y) noexcept {
  return static_cast<float>(exp2(y * log2(static_cast<double>(x))));
}
}

// A GPU multiplies by the reciprocal, which is flushed to zero if it is subnormal.
inline float __fdividef(float x, float y) {
  return fabsf(y) > 0x1p126F ? x * copysignf(0, y) : x / y;
}
inline float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }
inline float fdividef(float x, float y) { return x / y; }
inline double fdivide(double x, double y) { return x / y; }

inline double rcbrt(double x) { return static_cast<double>(1 / cbrtl(x)); }
inline double cyl_bessel_i0(double x) { return emulator::floats::bessel_i(0, x); }
inline double cyl_bessel_i1(double x) { return emulator::floats::bessel_i(1, x); }

inline double erfcx(double x) {
  if (x < -27) return INFINITY;
  if (x < 25) {
    const double square = emulator::floats::unfused(x * x);
    return exp(square) * (erfc(x) * (1 + fma(x, x, -square)));
  }
  double fraction = x;  // Laplace's continued fraction
  for (int k = 10; k > 0; --k) fraction = x + 0.5 * k / fraction;
  return M_2_SQRTPI / 2 / fraction;
}

// The inverses use Newton's method: on erf in the middle, and on the logarithm of erfc in the
// tails.
namespace emulator::floats {

inline double invert_middle(double y) {
  double x = y / M_2_SQRTPI;
  for (int i = 0; i < 4 && x != 0; ++i) x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
  return x;
}
inline double invert_tail(double y) {
  if (y == 0) return INFINITY;
  const double depth = -log(y);
  double x = sqrt(depth);
  for (int i = 0; i < 6; ++i) {
    const double scaled = erfcx(x);
    x += (log(scaled) + fma(-x, x, depth)) * scaled / M_2_SQRTPI;
  }
  return x;
}

}  // namespace emulator::floats

inline double erfinv(double y) {
  if (fabs(y) <= 0.5) return emulator::floats::invert_middle(y);
  return copysign(emulator::floats::invert_tail(1 - fabs(y)), y);
}
inline double erfcinv(double y) {
  return y < 0.5 ? emulator::floats::invert_tail(y) : erfinv(1 - y);
}
inline double normcdf(double x) { return static_cast<double>(erfcl(-x * sqrtl(0.5L)) / 2); }
inline double normcdfinv(double p) { return 0 - M_SQRT2 * erfcinv(2 * p); }

#define MYTOY_FLOAT_OVERLOAD(name) \
  inline float name(float x) { return name##f(x); }
#define MYTOY_FLOAT_FORMS(name)                                                              \
  inline float name##f(float x) { return static_cast<float>(name(static_cast<double>(x))); } \
  MYTOY_FLOAT_OVERLOAD(name)
MYTOY_FLOAT_FORMS(rcbrt)
MYTOY_FLOAT_FORMS(erfcx)
MYTOY_FLOAT_FORMS(erfinv)
MYTOY_FLOAT_FORMS(erfcinv)
MYTOY_FLOAT_FORMS(normcdf)
MYTOY_FLOAT_FORMS(normcdfinv)
MYTOY_FLOAT_FORMS(cyl_bessel_i0)
MYTOY_FLOAT_FORMS(cyl_bessel_i1)
MYTOY_FLOAT_OVERLOAD(rsqrt)
MYTOY_FLOAT_OVERLOAD(sinpi)
MYTOY_FLOAT_OVERLOAD(cospi)
MYTOY_FLOAT_OVERLOAD(exp10)
MYTOY_FLOAT_OVERLOAD(j0)
MYTOY_FLOAT_OVERLOAD(j1)
MYTOY_FLOAT_OVERLOAD(y0)
MYTOY_FLOAT_OVERLOAD(y1)
#undef MYTOY_FLOAT_FORMS
#undef MYTOY_FLOAT_OVERLOAD
inline float jn(int order, float x) { return jnf(order, x); }
inline float yn(int order, float x) { return ynf(order, x); }
inline void sincos(float x, float* sine, float* cosine) { __sincosf(x, sine, cosine); }

#define MYTOY_BOTH_PRECISIONS(T, f)                                                          \
  inline void sincospi##f(T x, T* sine, T* cosine) {                                         \
    *sine = sinpi(x);                                                                        \
    *cosine = cospi(x);                                                                      \
  }                                                                                          \
  inline T rhypot##f(T a, T b) { return 1 / hypotl(a, b); }                                  \
  inline T norm3d##f(T a, T b, T c) { return hypotl(hypotl(a, b), c); }                      \
  inline T rnorm3d##f(T a, T b, T c) { return 1 / hypotl(hypotl(a, b), c); }                 \
  inline T norm4d##f(T a, T b, T c, T d) { return hypotl(hypotl(a, b), hypotl(c, d)); }      \
  inline T rnorm4d##f(T a, T b, T c, T d) { return 1 / hypotl(hypotl(a, b), hypotl(c, d)); } \
  inline T norm##f(int count, const T* values) {                                             \
    long double length = 0;                                                                  \
    for (int i = 0; i < count; ++i) length = hypotl(length, values[i]);                      \
    return length;                                                                           \
  }                                                                                          \
  inline T rnorm##f(int count, const T* values) { return 1 / norm##f(count, values); }
MYTOY_BOTH_PRECISIONS(float, f)
MYTOY_BOTH_PRECISIONS(double, )
#undef MYTOY_BOTH_PRECISIONS
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

// Arithmetic that rounds to nearest (rn), towards zero (rz), up (ru) or down (rd).
#define MYTOY_NEAREST(T, prefix, fused_name)                                     \
  inline T prefix##add_rn(T a, T b) {                                            \
    return emulator::floats::unfused(a) + emulator::floats::unfused(b);          \
  }                                                                              \
  inline T prefix##sub_rn(T a, T b) { return prefix##add_rn(a, -b); }            \
  inline T prefix##mul_rn(T a, T b) { return emulator::floats::unfused(a * b); } \
  inline T prefix##div_rn(T a, T b) { return a / b; }                            \
  inline T prefix##rcp_rn(T a) { return 1 / a; }                                 \
  inline T prefix##sqrt_rn(T a) { return sqrt(a); }                              \
  inline T fused_name##_rn(T a, T b, T c) { return fma(a, b, c); }
#define MYTOY_APPLY(T, mode, operation, ...) \
  emulator::floats::directed<T>(mode, emulator::floats::Operation::operation, __VA_ARGS__)
#define MYTOY_DIRECTED(T, prefix, fused_name, suffix, mode)                                \
  inline T prefix##add_##suffix(T a, T b) { return MYTOY_APPLY(T, mode, add, a, b); }      \
  inline T prefix##sub_##suffix(T a, T b) { return MYTOY_APPLY(T, mode, add, a, -b); }     \
  inline T prefix##mul_##suffix(T a, T b) { return MYTOY_APPLY(T, mode, multiply, a, b); } \
  inline T prefix##div_##suffix(T a, T b) { return MYTOY_APPLY(T, mode, divide, a, b); }   \
  inline T prefix##rcp_##suffix(T a) { return MYTOY_APPLY(T, mode, divide, 1, a); }        \
  inline T prefix##sqrt_##suffix(T a) { return MYTOY_APPLY(T, mode, root, a); }            \
  inline T fused_name##_##suffix(T a, T b, T c) { return MYTOY_APPLY(T, mode, fused, a, b, c); }
#define MYTOY_ARITHMETIC(...)                    \
  MYTOY_NEAREST(__VA_ARGS__)                     \
  MYTOY_DIRECTED(__VA_ARGS__, rz, FE_TOWARDZERO) \
  MYTOY_DIRECTED(__VA_ARGS__, ru, FE_UPWARD)     \
  MYTOY_DIRECTED(__VA_ARGS__, rd, FE_DOWNWARD)
MYTOY_ARITHMETIC(float, __f, __fmaf)
MYTOY_ARITHMETIC(double, __d, __fma)
#undef MYTOY_NEAREST
#undef MYTOY_APPLY
#undef MYTOY_DIRECTED
#undef MYTOY_ARITHMETIC
inline float __frsqrt_rn(float x) { return rsqrtf(x); }

#define MYTOY_ROUND(name, From, To, to_whole) \
  inline To name(From x) { return emulator::floats::saturate<To>(to_whole(x), sizeof(From) == 4); }
#define MYTOY_TO_INTEGER(name, From, To)  \
  MYTOY_ROUND(name##_rn, From, To, rint)  \
  MYTOY_ROUND(name##_rz, From, To, trunc) \
  MYTOY_ROUND(name##_ru, From, To, ceil)  \
  MYTOY_ROUND(name##_rd, From, To, floor)
#define MYTOY_TO_REAL(name, From, To)                                                    \
  inline To name##_rn(From x) { return static_cast<To>(x); }                             \
  inline To name##_rz(From x) { return emulator::floats::narrow<To>(FE_TOWARDZERO, x); } \
  inline To name##_ru(From x) { return emulator::floats::narrow<To>(FE_UPWARD, x); }     \
  inline To name##_rd(From x) { return emulator::floats::narrow<To>(FE_DOWNWARD, x); }
#define MYTOY_CONVERSIONS(name, Integer)             \
  MYTOY_TO_INTEGER(__float2##name, float, Integer)   \
  MYTOY_TO_INTEGER(__double2##name, double, Integer) \
  MYTOY_TO_REAL(__##name##2float, Integer, float)
MYTOY_CONVERSIONS(int, int)
MYTOY_CONVERSIONS(uint, unsigned)
MYTOY_CONVERSIONS(ll, long long)
MYTOY_CONVERSIONS(ull, unsigned long long)
MYTOY_TO_REAL(__ll2double, long long, double)
MYTOY_TO_REAL(__ull2double, unsigned long long, double)
MYTOY_TO_REAL(__double2float, double, float)
#undef MYTOY_ROUND
#undef MYTOY_TO_INTEGER
#undef MYTOY_TO_REAL
#undef MYTOY_CONVERSIONS
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

#define MYTOY_BIT_CAST(name, From, To)        \
  inline To name(From from) {                 \
    To to;                                    \
    __builtin_memcpy(&to, &from, sizeof(To)); \
    return to;                                \
  }
MYTOY_BIT_CAST(__float_as_int, float, int)
MYTOY_BIT_CAST(__float_as_uint, float, unsigned)
MYTOY_BIT_CAST(__int_as_float, int, float)
MYTOY_BIT_CAST(__uint_as_float, unsigned, float)
MYTOY_BIT_CAST(__double_as_longlong, double, long long)
MYTOY_BIT_CAST(__longlong_as_double, long long, double)
#undef MYTOY_BIT_CAST
inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(high * (1LL << 32) + static_cast<unsigned>(low));
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
