// What every kernel may use: its indices, barriers, fences and the C library.
#pragma once

// NOLINTBEGIN: nvcc includes these too, and as in CUDA their float overloads are global
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
// NOLINTEND

#include <new>

#include "emulator/calls.hpp"

extern "C" const emulator::ThreadState emulator_thread_state;
inline constexpr const uint3& threadIdx = emulator_thread_state.thread_index;
inline constexpr const uint3& blockIdx = emulator_thread_state.block_index;
inline constexpr const uint3& blockDim = emulator_thread_state.block_size;
inline constexpr const uint3& gridDim = emulator_thread_state.grid_size;
constexpr int warpSize = 32;

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA sets the names
inline void mytoy_sync(const char* file, int line, int serial) {
  emulator::block_barrier(file, line, serial);
}
inline int mytoy_sync_count(const char* file, int line, int serial, int vote) {
  return emulator::voting_barrier(file, line, serial, vote != 0).yes;
}
inline int mytoy_sync_or(const char* file, int line, int serial, int vote) {
  return mytoy_sync_count(file, line, serial, vote) > 0;
}
inline int mytoy_sync_and(const char* file, int line, int serial, int vote) {
  const emulator::Votes votes = emulator::voting_barrier(file, line, serial, vote != 0);
  return votes.yes == votes.all;
}
#define __syncthreads() mytoy_sync(__FILE__, __LINE__, __COUNTER__)
#define __syncthreads_count(...) mytoy_sync_count(__FILE__, __LINE__, __COUNTER__, __VA_ARGS__)
#define __syncthreads_or(...) mytoy_sync_or(__FILE__, __LINE__, __COUNTER__, __VA_ARGS__)
#define __syncthreads_and(...) mytoy_sync_and(__FILE__, __LINE__, __COUNTER__, __VA_ARGS__)

inline void __threadfence_block() { emulator::fence(false); }
inline void __threadfence() { emulator::fence(true); }
inline void __threadfence_system() { emulator::fence(true); }

inline void __nanosleep(unsigned /*nanoseconds*/) { emulator::idle(); }
inline long long clock64() { return emulator::cycles(); }
[[noreturn]] inline void __trap() { emulator::trap(); }
#if !__has_builtin(__builtin_assume)
inline void __builtin_assume(bool) {}
#endif
// NOLINTEND(bugprone-reserved-identifier)

// These mean something else in a kernel, or touch memory where the compiler adds no hook. The
// assembler sends this file's calls to warps/library.cpp.
#ifdef __ELF__
asm(".set printf, emulator_printf\n"
    ".set __assert_fail, emulator_assert_fail\n"
    ".set clock, emulator_clock\n"
    ".set malloc, emulator_malloc\n"
    ".set free, emulator_free\n"
    ".set memcpy, __tsan_memcpy\n"
    ".set memmove, __tsan_memmove\n"
    ".set memset, __tsan_memset");
#endif
