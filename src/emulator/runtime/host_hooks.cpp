// The host code of a .cu file is compiled with -fsanitize=thread, so that it calls a hook before
// each access to memory. These hooks take the place of that sanitizer's own.
#include <cstdio>
#include <cstring>

#include "device.hpp"

namespace emulator {
namespace {

const CodePlace* place_of_hook(Device& device, const void* code) {
  auto& [known, place] =
      device.host_watch.places[address_of(code) % device.host_watch.places.size()];
  if (known != code) place = device.sources.place_of_calls({known = code});
  return place;
}

// None if CUDA does not know the memory.
const Region* region_around(Device& device, Address address) {
  HostWatch& watch = device.host_watch;
  if (watch.generation != device.regions.generation()) {
    watch.generation = device.regions.generation();
    watch.region = nullptr;
    watch.gap = {};
  }
  if (watch.gap.holds(address)) return nullptr;
  if (watch.region == nullptr || !watch.region->reserved.holds(address))
    watch.region = device.regions.around(address);
  if (watch.region == nullptr) watch.gap = device.regions.gap_around(address);
  return watch.region;
}

bool is_usable_by_host(const Region& region, Span span) {
  return !region.is_freed() && !region.is_on_device() &&
         region.usable.holds(span.first, span.bytes);
}

// The host may watch a flag in mapped memory for a kernel to set it.
void poll_from_host(Device& device, Address address) {
  HostWatch& watch = device.host_watch;
  watch.polls = address == watch.polled ? watch.polls + 1 : 0;
  watch.polled = address;
  if (watch.polls > 100 && region_around(device, address) != nullptr) run_everything(device);
}

}  // namespace

void check_host_access(Device& device, Span span, AccessKind kind, const void* code) {
  const std::lock_guard turn(device.turn);
  if (kind == AccessKind::volatile_read) poll_from_host(device, span.first);
  const Region* region = region_around(device, span.first);
  if (region != nullptr && region->space == Space::managed && !changes_memory(kind))
    device.managed_bytes_read += static_cast<s64>(span.bytes);
  if (device.checks.empty() || span.bytes == 0) return;
  if (region == nullptr) {
    if (!device.regions.has_watched()) return;
    tell(device.checks, &Tool::host_accesses_own, span, kind, place_of_hook(device, code));
  } else if (is_usable_by_host(*region, span)) {
    const CodePlace* place = place_of_hook(device, code);
    try {
      tell(device.checks, &Tool::host_accesses, HostAccess{*region, span, kind, place});
    } catch (const std::bad_alloc&) {
      end_for_want_of_memory(device, place);
    }
  } else if (region->origin != Origin::registered) {
    report_host_stray(device, *region, span, changes_memory(kind) ? "writes" : "reads");
  }
  // Queued work may yet show that the cause is a race.
  if (device.faults.has_waiting() && device.pending.empty() && !device.is_running_tasks)
    device.faults.print();
}

// Such an access is not checked. It only counts as work of the host.
void note_access_of_other_thread(Device& device, Span span, AccessKind kind) {
  if (!changes_memory(kind) && device.regions.is_managed(span.first))
    device.managed_bytes_read += static_cast<s64>(span.bytes);
}

void note_host_copy(void* to, const void* from, std::size_t bytes, const void* code) {
  note_host_access(from, bytes, AccessKind::copy_from, code);
  note_host_access(to, bytes, AccessKind::write, code);
  Device* device = device_of_this_thread;
  if (device == nullptr || bytes == 0 || !device->regions.may_hold(address_of(from))) return;
  const std::lock_guard turn(device->turn);
  const Span span{address_of(from), bytes};
  const Region* source = region_around(*device, span.first);
  if (source == nullptr ? device->regions.has_watched() : is_usable_by_host(*source, span))
    tell(device->checks, &Tool::copies,
         Copy{span, address_of(to), source, device->regions.around(address_of(to)),
              place_of_hook(*device, code)});
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compilers set the
// names
#define MYTOY_NOTE(address, bytes, kind)                                 \
  emulator::note_host_access(address, bytes, emulator::AccessKind::kind, \
                             __builtin_return_address(0))
#define MYTOY_HOOK(kind, bytes)                                                        \
  void __tsan_##kind##bytes(const void* address) { MYTOY_NOTE(address, bytes, kind); } \
  void __tsan_unaligned_##kind##bytes(const void* address) { MYTOY_NOTE(address, bytes, kind); }
#define MYTOY_HOOKS(kind) \
  MYTOY_HOOK(kind, 1)     \
  MYTOY_HOOK(kind, 2) MYTOY_HOOK(kind, 4) MYTOY_HOOK(kind, 8) MYTOY_HOOK(kind, 16)

extern "C" {

MYTOY_HOOKS(read)
MYTOY_HOOKS(write)
MYTOY_HOOKS(volatile_read)
MYTOY_HOOKS(volatile_write)

void __tsan_init() {}
void __tsan_read_range(const void* address, std::size_t bytes) {
  MYTOY_NOTE(address, bytes, copy_from);
}
void __tsan_write_range(const void* address, std::size_t bytes) {
  MYTOY_NOTE(address, bytes, write);
}
// Clang gives the load from the table of virtual functions no hook of its own.
void __tsan_vptr_read(const void* const* address) {
  MYTOY_NOTE(address, sizeof(void*), read);
  MYTOY_NOTE(*address, sizeof(void*), read);
}
void __tsan_vptr_update(const void* address, const void* /*value*/) {
  MYTOY_NOTE(address, sizeof(void*), write);
}

void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  emulator::note_host_copy(to, from, bytes, __builtin_return_address(0));
  return std::memmove(to, from, bytes);
}
__attribute__((alias("__tsan_memmove"))) void* __tsan_memcpy(void* to, const void* from,
                                                             std::size_t bytes);

// ../driver sends a .cu file's calls here, because the C library has no hooks.
int emulator_memcmp(const void* first, const void* second, std::size_t bytes) {
  MYTOY_NOTE(first, bytes, read);
  MYTOY_NOTE(second, bytes, read);
  return std::memcmp(first, second, bytes);
}
std::size_t emulator_fwrite(const void* from, std::size_t size, std::size_t count,
                            std::FILE* file) {
  MYTOY_NOTE(from, size * count, read);
  return std::fwrite(from, size, count, file);
}

void* __tsan_memset(void* to, int byte, std::size_t bytes) {
  MYTOY_NOTE(to, bytes, write);
  return std::memset(to, byte, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
