// One step of each operation (MU2). `v` is the running value and `x` the matrix entry.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <type_traits>

#include "common/arithmetic.hpp"

namespace toy {

// The compiler would turn a loop of integer additions into one multiplication, and we would time
// work that was never done. This emits no instruction, but hides the value's origin from it.
__device__ __forceinline__ int opaque(unsigned value) {
  asm volatile("" : "+r"(value));
  return static_cast<int>(value);
}

template <Op op, typename T>
__device__ __forceinline__ T apply(T v, [[maybe_unused]] T x, [[maybe_unused]] T factor) {
  if constexpr (op == Op::div) {
    return v / factor;
  } else if constexpr (std::is_integral_v<T>) {
    const auto wrapping = static_cast<unsigned>(v);  // signed overflow is undefined
    return opaque(op == Op::add   ? wrapping + x
                  : op == Op::mul ? wrapping * factor
                                  : wrapping * factor + x);
  } else {
    return op == Op::add ? v + x : op == Op::mul ? v * factor : std::fma(v, factor, x);
  }
}

}  // namespace toy
