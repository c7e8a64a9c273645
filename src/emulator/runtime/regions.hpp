// The memory that CUDA knows: allocations, registered arrays and variables. Each lies far from the
// others, so that an address just outside one belongs to none.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "../faults/faults.hpp"

namespace emulator {

struct Span {
  char* first = nullptr;
  std::size_t bytes = 0;

  std::ptrdiff_t offset_of(const volatile void* address) const {
    return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(address) -
                                       reinterpret_cast<std::uintptr_t>(first));
  }
  bool holds(const volatile void* address, std::size_t count = 1) const {
    const auto offset = static_cast<std::size_t>(offset_of(address));
    return offset <= bytes && count <= bytes - offset;
  }
  Span widened(std::size_t margin) const { return {first - margin, bytes + 2 * margin}; }
};

enum class Origin { allocated, kernel_heap, registered, variable, dynamic_shared };

struct Region {
  Space space;
  Origin origin;
  // Each holds the one before it.
  Span usable;
  Span allocated;
  Span mapped;    // can be touched without a crash
  Span reserved;  // an address in here was meant for this region

  const void* made_at = nullptr;
  const void* freed_at = nullptr;
  std::string name = {};
  Declaration declaration = {};
  bool host_has_address = false;  // of a variable, from cudaGetSymbolAddress

  bool is_on_device() const { return space != Space::pinned && space != Space::managed; }
  // As in tile[3], for an access of this size.
  std::string element_at(const void* address, std::size_t bytes) const;
  std::string title() const;  // the variable, or the pointer that the allocation was stored in
  Place birthplace() const;
};

// What new memory holds: not a number as float or double, and huge as an integer.
constexpr std::uint64_t unset_pattern = 0x7FF7A5C37FB5D9E1;
inline char unset_byte_at(const char* address) {
  return static_cast<char>(unset_pattern >> 8 * (reinterpret_cast<std::uintptr_t>(address) % 8));
}
void fill_as_unset(Span span);
bool looks_unset(const char* address, std::size_t bytes);

class Regions {
 public:
  // None if the system refuses.
  Region* allocate(std::size_t bytes, Space space, Origin origin, const void* call_site);
  Region& add(const Region& region);
  // A freed allocation is remembered for long, and its addresses are not used again meanwhile.
  void free(Region& region, const void* call_site);
  void remove(Region& region);

  Region* around(const volatile void* address);
  // The stretch around an address that belongs to no region.
  Span gap_around(const void* address) const;
  // Quick, and errs only towards yes.
  bool may_hold(const void* address) const { return megabytes_[megabyte_of(address)]; }

  std::map<const char*, Region>& all() { return by_start_; }
  std::size_t allocated_bytes() const { return allocated_bytes_; }

 private:
  static std::uint16_t megabyte_of(const void* address) {
    return static_cast<std::uint16_t>(reinterpret_cast<std::uintptr_t>(address) >> 20);
  }

  std::map<const char*, Region> by_start_;  // of what is reserved
  std::array<bool, 1 << 16> megabytes_{};
  std::deque<Region*> freed_;
  std::size_t freed_bytes_ = 0;
  std::size_t allocated_bytes_ = 0;
};

}  // namespace emulator
