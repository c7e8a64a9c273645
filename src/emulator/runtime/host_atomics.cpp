// -fsanitize=thread also turns the host's own atomics, as in std::shared_ptr, into calls.
#include <cstdint>

#include "device.hpp"

namespace {

// They may share managed memory with a kernel's atomics.
template <typename T>
volatile T* watched(volatile T* address, emulator::AccessKind kind, const void* code) {
  emulator::note_host_access(address, sizeof(T), kind, code);
  return address;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compilers set the
// names
#define MYTOY_WATCHED(kind) \
  watched(address, emulator::AccessKind::kind, __builtin_return_address(0))
#define MYTOY_ADDRESS MYTOY_WATCHED(atomic_exchange)
#define MYTOY_SWAPPED MYTOY_WATCHED(atomic_swap)
#define MYTOY_FETCH(bits, T, operation)                                                    \
  T __tsan_atomic##bits##_fetch_##operation(volatile T* address, T value, int /*order*/) { \
    return __atomic_fetch_##operation(MYTOY_ADDRESS, value, __ATOMIC_SEQ_CST);             \
  }
#define MYTOY_COMPARE(bits, T, strength)                                                           \
  int __tsan_atomic##bits##_compare_exchange_##strength(volatile T* address, T* expected, T value, \
                                                        int, int) {                                \
    return __atomic_compare_exchange_n(MYTOY_SWAPPED, expected, value, false, __ATOMIC_SEQ_CST,    \
                                       __ATOMIC_SEQ_CST);                                          \
  }
#define MYTOY_HOST_ATOMICS(bits, T)                                                           \
  T __tsan_atomic##bits##_load(const volatile T* address, int /*order*/) {                    \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                        \
  }                                                                                           \
  void __tsan_atomic##bits##_store(volatile T* address, T value, int /*order*/) {             \
    __atomic_store_n(MYTOY_ADDRESS, value, __ATOMIC_SEQ_CST);                                 \
  }                                                                                           \
  T __tsan_atomic##bits##_exchange(volatile T* address, T value, int /*order*/) {             \
    return __atomic_exchange_n(MYTOY_ADDRESS, value, __ATOMIC_SEQ_CST);                       \
  }                                                                                           \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected, T value, int, \
                                               int) {                                         \
    return __sync_val_compare_and_swap(MYTOY_SWAPPED, expected, value);                       \
  }                                                                                           \
  MYTOY_COMPARE(bits, T, strong)                                                              \
  MYTOY_COMPARE(bits, T, weak)                                                                \
  MYTOY_FETCH(bits, T, add)                                                                   \
  MYTOY_FETCH(bits, T, sub)                                                                   \
  MYTOY_FETCH(bits, T, and)                                                                   \
  MYTOY_FETCH(bits, T, or)                                                                    \
  MYTOY_FETCH(bits, T, xor)                                                                   \
  MYTOY_FETCH(bits, T, nand)

extern "C" {
MYTOY_HOST_ATOMICS(8, std::uint8_t)
MYTOY_HOST_ATOMICS(16, std::uint16_t)
MYTOY_HOST_ATOMICS(32, std::uint32_t)
MYTOY_HOST_ATOMICS(64, std::uint64_t)
void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
