// A .cu file is compiled with -fsanitize=thread, so that it calls a hook before each access to
// memory. These take the place of that sanitizer's own. The atomic functions are here too.
#include <cstring>

#include "fibers.hpp"
#include "grid.hpp"

namespace emulator {
namespace {

inline bool is_threads_own(const void* address) {
  return Span{running.thread->stack, stack_bytes}.holds(address) ||
         Span{reinterpret_cast<char*>(&emulator_thread_state), sizeof(ThreadState)}.holds(address);
}

// The host may watch a flag in mapped memory for a kernel to set it.
void poll_from_host(const void* address) {
  static const void* watched = nullptr;
  static int polls = 0;
  polls = address == watched ? polls + 1 : 0;
  watched = address;
  if (polls > 100 && device().regions.around(address) != nullptr) run_everything();
}

template <Access::Kind kind>
__attribute__((always_inline)) inline void hook(const void* address, std::size_t bytes,
                                                const void* code) {
  if (side == Side::kernel) {
    if (is_threads_own(address)) return;
    // Threads take turns at volatile accesses, which keeps the lanes of a warp in step.
    if (kind == Access::volatile_read || kind == Access::volatile_write) poll(address);
    if (kind >= Access::write) running.fruitless_polls = 0;
  } else {
    if (side == Side::other || !the_device->regions.may_hold(address)) return;
    if (kind == Access::volatile_read) poll_from_host(address);
  }
  tell(&Watcher::accessed, Access{static_cast<const char*>(address), bytes, code, kind});
}

bool is_aligned(const void* address, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

// Clang copies a whole vector with memcpy, which hides its alignment.
void check_copied_vector([[maybe_unused]] const void* address, [[maybe_unused]] std::size_t bytes,
                         [[maybe_unused]] const void* code) {
#ifdef __clang__
  if (bytes != 16 || !in_kernel() || is_aligned(address, 16) || is_threads_own(address)) return;
  static const bool uses_vectors = sources_mention("float4") || sources_mention("int4") ||
                                   sources_mention("double2") || sources_mention("long2");
  if (uses_vectors) report_misaligned(address, 16, code);
#endif
}

void hook_copy(void* to, const void* from, std::size_t bytes, const void* code) {
  if (bytes == 0) return;
  check_copied_vector(from, bytes, code);
  check_copied_vector(to, bytes, code);
  hook<Access::read>(from, bytes, code);
  hook<Access::write>(to, bytes, code);
}

bool is_exchange_under_way = false;

}  // namespace

std::uint64_t begin_atomic(const void* address, std::size_t bytes, bool is_exchange) {
  const void* code = __builtin_return_address(0);
  if (!is_aligned(address, bytes)) report_misaligned(address, bytes, code);
  is_exchange_under_way = is_exchange;
  if (in_kernel())
    tell(&Watcher::accessed, Access{static_cast<const char*>(address), bytes, code,
                                    is_exchange ? Access::atomic_exchange : Access::atomic_update});
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, bytes);
  return bits;
}

void end_atomic(void* address, std::size_t bytes, std::uint64_t bits) {
  const bool changes = std::memcmp(address, &bits, bytes) != 0;
  std::memcpy(address, &bits, bytes);
  if (!in_kernel()) return;
  if (changes || is_exchange_under_way)
    tell(&Watcher::atomic_stored, static_cast<const void*>(address));
  // A loop may also wait by adding to a counter and taking that back.
  static unsigned atomics = 0;
  if (changes) running.fruitless_polls = 0;
  if (!changes || ++atomics % 4096 == 0) poll(address);
}

void fence(bool whole_device) {
  if (!in_kernel()) return;
  tell(&Watcher::fenced, whole_device);
  // A loop may wait with nothing but fences, each of which costs as much as many polls.
  if ((running.fruitless_polls += 16) > 1024) poll(nullptr);
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compilers set the
// names
using emulator::Access;
#define MYTOY_CALLER __builtin_return_address(0)
#define MYTOY_HOOK(name, kind, bytes, alignment)                     \
  extern "C" void __tsan_##name##bytes(const void* address) {        \
    if (!emulator::is_aligned(address, alignment))                   \
      emulator::report_misaligned(address, alignment, MYTOY_CALLER); \
    emulator::hook<Access::kind>(address, bytes, MYTOY_CALLER);      \
  }
#define MYTOY_HOOKS(bytes, alignment)                                           \
  MYTOY_HOOK(read, read, bytes, alignment)                                      \
  MYTOY_HOOK(write, write, bytes, alignment)                                    \
  MYTOY_HOOK(volatile_read, volatile_read, bytes, alignment)                    \
  MYTOY_HOOK(volatile_write, volatile_write, bytes, alignment)                  \
  extern "C" void __tsan_unaligned_read##bytes(const void* address) {           \
    hook_any(address, bytes, MYTOY_CALLER, false);                              \
  }                                                                             \
  extern "C" void __tsan_unaligned_write##bytes(const void* address) {          \
    hook_any(address, bytes, MYTOY_CALLER, true);                               \
  }                                                                             \
  extern "C" void __tsan_unaligned_volatile_read##bytes(const void* address) {  \
    hook_any(address, bytes, MYTOY_CALLER, false);                              \
  }                                                                             \
  extern "C" void __tsan_unaligned_volatile_write##bytes(const void* address) { \
    hook_any(address, bytes, MYTOY_CALLER, true);                               \
  }

static void hook_any(const void* address, std::size_t bytes, const void* code, bool writes) {
  if (bytes == 0) return;
  if (writes) {
    emulator::hook<Access::write>(address, bytes, code);
  } else {
    emulator::hook<Access::read>(address, bytes, code);
  }
}

MYTOY_HOOKS(1, 1)
MYTOY_HOOKS(2, 2)
MYTOY_HOOKS(4, 4)
MYTOY_HOOKS(8, 8)
MYTOY_HOOKS(16, 8)

extern "C" {
void __tsan_init() {}
void __tsan_read_range(const void* address, std::size_t bytes) {
  hook_any(address, bytes, MYTOY_CALLER, false);
}
void __tsan_write_range(const void* address, std::size_t bytes) {
  hook_any(address, bytes, MYTOY_CALLER, true);
}
void __tsan_vptr_read(const void* address) {
  hook_any(address, sizeof(void*), MYTOY_CALLER, false);
}
void __tsan_vptr_update(const void* address, const void* /*value*/) {
  hook_any(address, sizeof(void*), MYTOY_CALLER, true);
}
void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) {
  emulator::hook_copy(to, from, bytes, MYTOY_CALLER);
  return std::memmove(to, from, bytes);
}
void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  emulator::hook_copy(to, from, bytes, MYTOY_CALLER);
  return std::memmove(to, from, bytes);
}
void* __tsan_memset(void* to, int byte, std::size_t bytes) {
  hook_any(to, bytes, MYTOY_CALLER, true);
  return std::memset(to, byte, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
