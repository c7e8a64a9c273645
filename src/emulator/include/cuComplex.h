// CUDA's complex numbers: x is the real part and y the imaginary part.
#pragma once

#include <math.h>  // NOLINT: as in CUDA, the names are global

#include "emulator/vectors.hpp"

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// NOLINTBEGIN(bugprone-macro-parentheses)
// Division first scales both numbers, so that the square of the divisor stays in range.
#define MYTOY_COMPLEX(Complex, T, f)                                                \
  inline Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; }  \
  inline T cuCreal##f(Complex a) { return a.x; }                                    \
  inline T cuCimag##f(Complex a) { return a.y; }                                    \
  inline T cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                      \
  inline Complex cuConj##f(Complex a) { return {a.x, -a.y}; }                       \
  inline Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
  inline Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
  inline Complex cuCmul##f(Complex a, Complex b) {                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                          \
  }                                                                                 \
  inline Complex cuCfma##f(Complex a, Complex b, Complex c) {                       \
    return cuCadd##f(cuCmul##f(a, b), c);                                           \
  }                                                                                 \
  inline Complex cuCdiv##f(Complex a, Complex b) {                                  \
    const T scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                            \
    const Complex conjugate = {b.x / scale, -b.y / scale};                          \
    const Complex product = cuCmul##f({a.x / scale, a.y / scale}, conjugate);       \
    const T square = conjugate.x * conjugate.x + conjugate.y * conjugate.y;         \
    return {product.x / square, product.y / square};                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
MYTOY_COMPLEX(cuFloatComplex, float, f)
MYTOY_COMPLEX(cuDoubleComplex, double, )
#undef MYTOY_COMPLEX

inline cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y)};
}
