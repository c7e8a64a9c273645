// One step of each operation (MU2). `v` is the running value and `x` the matrix entry. The
// functions are static, so that a profile follows the student's copies, and not the harness's.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <type_traits>

#include "common/arithmetic.hpp"

namespace toy {

// The compiler would turn a loop of integer additions into one multiplication, and we would time
// work that was never done. This emits no instruction, but hides the value's origin from it.
static __device__ __forceinline__ int opaque(unsigned value) {
  asm volatile("" : "+r"(value));
  return static_cast<int>(value);
}

template <Op op, typename T>
static __device__ __forceinline__ T apply(T v, [[maybe_unused]] T x, [[maybe_unused]] T factor) {
  if constexpr (op == Op::div) {
    return v / factor;
  } else if constexpr (std::is_integral_v<T>) {
    const auto wrapping = static_cast<unsigned>(v);  // signed overflow is undefined
    if (op == Op::add) return opaque(wrapping + x);
    // The assembler sees through opaque(), and would multiply once by factor * factor in place of
    // twice by factor. Adding a zero that it cannot foresee stops that, and costs nothing: the
    // multiply instruction adds anyway.
    const int zero = factor >> 31;
    return opaque(wrapping * factor + (op == Op::fma ? x : zero));
  } else {
    return op == Op::add ? v + x : op == Op::mul ? v * factor : std::fma(v, factor, x);
  }
}

}  // namespace toy
