#include "fibers.hpp"

#include <sys/mman.h>

#include <cstring>
#include <vector>

#ifdef MYTOY_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

#if defined(__x86_64__)
asm(R"(
  .text
  .globl emulator_switch
  .p2align 4
emulator_switch:
  pushq %rbx; pushq %rbp; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbp; popq %rbx
  ret
)");
// The registers, the entry, and a return address of 0, at which a backtrace ends.
constexpr std::size_t frame_words = 8;
constexpr std::size_t entry_word = 6;
#elif defined(__aarch64__)
asm(R"(
  .text
  .globl emulator_switch
  .p2align 4
emulator_switch:
  sub sp, sp, #176
  stp x19, x20, [sp, #0]
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96]
  stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  str x30, [sp, #160]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp, #0]
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  ldr x17, [sp, #160]
  add sp, sp, #176
  ret x17
)");
// The link register is saved twice, so that a new stack's can be 0, at which a backtrace ends.
constexpr std::size_t frame_words = 22;
constexpr std::size_t entry_word = 20;
#else
#error "The CPU back end runs on x86-64 and AArch64."
#endif

namespace emulator {
namespace {

constexpr std::size_t guard_bytes = 64 << 10;

struct Stacks {
  std::vector<char*> all;
  std::vector<char*> spare;
};

Stacks& stacks() {
  static auto* const only = new Stacks;
  return *only;
}

}  // namespace

char* take_stack() {
  Stacks& pool = stacks();
  if (!pool.spare.empty()) {
    char* stack = pool.spare.back();
    pool.spare.pop_back();
    return stack;
  }
  void* start = mmap(nullptr, guard_bytes + stack_bytes + guard_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  // Tops at the same offset in their pages would all fall in the same few lines of the cache.
  const std::size_t stagger = pool.all.size() * 320 % (16 << 10);
  char* stack = static_cast<char*>(start) + guard_bytes;
  if (mprotect(stack, stack_bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  return pool.all.emplace_back(stack - stagger);
}

void give_back_stack(char* stack) { stacks().spare.push_back(stack); }

void give_back_all_stacks() { stacks().spare = stacks().all; }

void* start_on(char* stack, void (*entry)()) {
#ifdef MYTOY_SANITIZE
  ASAN_UNPOISON_MEMORY_REGION(stack, stack_bytes);
#endif
  void** frame = reinterpret_cast<void**>(stack + stack_bytes) - frame_words;
  std::memset(static_cast<void*>(frame), 0, frame_words * sizeof(void*));
  frame[entry_word] = reinterpret_cast<void*>(entry);
  return static_cast<void*>(frame);
}

}  // namespace emulator
