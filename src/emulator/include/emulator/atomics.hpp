// Atomic functions, with CUDA's overloads and no others.
#pragma once

#include "emulator/calls.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
// `result` is the new value, from `old` and the parameters. Nothing else runs in between.
#define MYTOY_ATOMIC_IN_SCOPE(name, T, result, ...)                                             \
  [[gnu::always_inline]] inline T name(T* address, __VA_ARGS__) {                               \
    const T old =                                                                               \
        emulator::from_bits<T>(emulator::begin_atomic(address, sizeof old, MYTOY_IS_EXCHANGE)); \
    emulator::end_atomic(address, sizeof old, emulator::bits_of<T>(result));                    \
    return old;                                                                                 \
  }
#define MYTOY_ATOMIC(name, ...)                    \
  MYTOY_ATOMIC_IN_SCOPE(name, __VA_ARGS__)         \
  MYTOY_ATOMIC_IN_SCOPE(name##_block, __VA_ARGS__) \
  MYTOY_ATOMIC_IN_SCOPE(name##_system, __VA_ARGS__)

#define MYTOY_IS_EXCHANGE true
MYTOY_ATOMIC(atomicExch, int, value, int value)
MYTOY_ATOMIC(atomicExch, unsigned, value, unsigned value)
MYTOY_ATOMIC(atomicExch, unsigned long long, value, unsigned long long value)
MYTOY_ATOMIC(atomicExch, float, value, float value)
#undef MYTOY_IS_EXCHANGE

#define MYTOY_IS_EXCHANGE false
#define MYTOY_ORDERING_ATOMICS(T)                                \
  MYTOY_ATOMIC(atomicMin, T, value < old ? value : old, T value) \
  MYTOY_ATOMIC(atomicMax, T, value > old ? value : old, T value) \
  MYTOY_ATOMIC(atomicAnd, T, old& value, T value)                \
  MYTOY_ATOMIC(atomicOr, T, old | value, T value)                \
  MYTOY_ATOMIC(atomicXor, T, old ^ value, T value)
#define MYTOY_COMPARE_AND_SWAP(T) \
  MYTOY_ATOMIC(atomicCAS, T, old == expected ? value : old, T expected, T value)
MYTOY_ORDERING_ATOMICS(int)
MYTOY_ORDERING_ATOMICS(unsigned)
MYTOY_ORDERING_ATOMICS(long long)
MYTOY_ORDERING_ATOMICS(unsigned long long)
MYTOY_COMPARE_AND_SWAP(int)
MYTOY_COMPARE_AND_SWAP(unsigned)
MYTOY_COMPARE_AND_SWAP(unsigned short)
MYTOY_COMPARE_AND_SWAP(unsigned long long)
MYTOY_ATOMIC(atomicAdd, int, static_cast<int>(static_cast<unsigned>(old) + value), int value)
MYTOY_ATOMIC(atomicAdd, unsigned, old + value, unsigned value)
MYTOY_ATOMIC(atomicAdd, unsigned long long, old + value, unsigned long long value)
MYTOY_ATOMIC(atomicAdd, float, old + value, float value)
MYTOY_ATOMIC(atomicAdd, double, old + value, double value)
MYTOY_ATOMIC(atomicSub, int, static_cast<int>(static_cast<unsigned>(old) - value), int value)
MYTOY_ATOMIC(atomicSub, unsigned, old - value, unsigned value)
MYTOY_ATOMIC(atomicInc, unsigned, old >= limit ? 0 : old + 1, unsigned limit)
MYTOY_ATOMIC(atomicDec, unsigned, old == 0 || old > limit ? limit : old - 1, unsigned limit)
#undef MYTOY_IS_EXCHANGE
// NOLINTEND(bugprone-macro-parentheses)
