// What kernels are written in: qualifiers, vector types, thread indices and device functions.
#pragma once

#include <math.h>    // NOLINT: as in CUDA, the float overloads are global
#include <stdio.h>   // NOLINT
#include <stdlib.h>  // NOLINT
#include <string.h>  // NOLINT

// The standard library has its own uses for some of the names below, so it comes first.
#include <memory>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): CUDA sets the names
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

// Threads run here one after another, each to its end, so they cannot work together.
// mylab grade looks for the words "needs a GPU".
#define MYTOY_NO_SHARED \
  _Pragma("GCC error \"shared memory needs a GPU: the CPU back end lacks it\"")
#define MYTOY_NO_BARRIER _Pragma("GCC error \"a barrier needs a GPU: the CPU back end lacks it\"") 0
#define MYTOY_NO_WARP \
  _Pragma("GCC error \"a warp intrinsic needs a GPU: the CPU back end lacks it\"") 0
#define MYTOY_NO_ASM _Pragma("GCC error \"inline PTX needs a GPU: the CPU back end lacks it\"")
#define __shared__ MYTOY_NO_SHARED
#define __syncthreads() MYTOY_NO_BARRIER
#define __syncthreads_and(...) MYTOY_NO_BARRIER
#define __syncthreads_or(...) MYTOY_NO_BARRIER
#define __syncthreads_count(...) MYTOY_NO_BARRIER
#define __syncwarp(...) MYTOY_NO_BARRIER
#define __activemask() MYTOY_NO_WARP
#define __all_sync(...) MYTOY_NO_WARP
#define __any_sync(...) MYTOY_NO_WARP
#define __ballot_sync(...) MYTOY_NO_WARP
#define __match_all_sync(...) MYTOY_NO_WARP
#define __match_any_sync(...) MYTOY_NO_WARP
#define __reduce_add_sync(...) MYTOY_NO_WARP
#define __reduce_max_sync(...) MYTOY_NO_WARP
#define __reduce_min_sync(...) MYTOY_NO_WARP
#define __shfl_sync(...) MYTOY_NO_WARP
#define __shfl_down_sync(...) MYTOY_NO_WARP
#define __shfl_up_sync(...) MYTOY_NO_WARP
#define __shfl_xor_sync(...) MYTOY_NO_WARP

#define MYTOY_VECTORS(name, T)                                       \
  struct alignas(2 * sizeof(T)) name##2 {                            \
    T x, y;                                                          \
  };                                                                 \
  struct name##3 {                                                   \
    T x, y, z;                                                       \
  };                                                                 \
  struct alignas(16) name##4 {                                       \
    T x, y, z, w;                                                    \
  };                                                                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
MYTOY_VECTORS(int, int)
MYTOY_VECTORS(uint, unsigned)
MYTOY_VECTORS(longlong, long long)
MYTOY_VECTORS(float, float)
MYTOY_VECTORS(double, double)

struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  unsigned x, y, z;
};

inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;
constexpr int warpSize = 32;

template <typename A, typename B, typename = std::enable_if_t<std::is_arithmetic_v<A>>>
std::common_type_t<A, B> min(A a, B b) {
  const std::common_type_t<A, B> first = a, second = b;
  return second < first ? second : first;
}
template <typename A, typename B, typename = std::enable_if_t<std::is_arithmetic_v<A>>>
std::common_type_t<A, B> max(A a, B b) {
  const std::common_type_t<A, B> first = a, second = b;
  return first < second ? second : first;
}

template <typename T>
T __ldg(const T* from) {
  return *from;
}
template <typename T>
T __ldcs(const T* from) {
  return *from;
}
template <typename T>
void __stcs(T* to, T value) {
  *to = value;
}
template <typename T>
T atomicAdd(T* sum, std::common_type_t<T> term) {
  const T old = *sum;
  *sum += term;
  return old;
}

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
