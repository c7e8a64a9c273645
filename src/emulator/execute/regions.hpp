// The memory that CUDA knows: allocations, registered arrays and variables. Each region lies far
// from the others, so that an address just outside one region belongs to no other.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>

#include "emulator/source/sources.hpp"
#include "lanes.hpp"

namespace emulator {

// An address as a kernel sees it. In global memory it is the host's address too.
using Address = u64;
inline Address address_of(const volatile void* pointer) {
  return reinterpret_cast<Address>(pointer);
}
// NOLINTNEXTLINE(performance-no-int-to-ptr): kernels compute with addresses
inline char* pointer_to(Address address) { return reinterpret_cast<char*>(address); }
// Asks the host's cache for memory that lies so many bytes further on, if there is any.
MYTOY_INLINE void prefetch(const void* place, int bytes_ahead) {
  __builtin_prefetch(pointer_to(address_of(place) + bytes_ahead));
}

struct Span {
  Address first = 0;
  std::size_t bytes = 0;

  s64 offset_of(Address address) const { return static_cast<s64>(address - first); }
  bool holds(Address address, std::size_t count = 1) const {
    return address - first <= bytes && count <= bytes - (address - first);
  }
  Span widened(std::size_t margin) const { return {first - margin, bytes + 2 * margin}; }
};

// Shared memory, local memory and a kernel's parameters each have a window of 4 GiB, at addresses
// that no host uses. A window is cut into slots. Each variable, and in local memory each call that
// is under way, has a slot of its own.
constexpr Address shared_window = Address{0xF1} << 48;
constexpr Address local_window = Address{0xF2} << 48;
constexpr Address parameter_window = Address{0xF3} << 48;
constexpr u32 slot_bytes = 1 << 20;
constexpr u32 slots_in_a_window = 1 << 12;
constexpr Address window_of(Address address) { return address >> 32 << 32; }
constexpr u32 slot_of(Address address) { return static_cast<u32>(address) / slot_bytes; }
constexpr u32 start_in_slot(u32 slot) { return slot * slot_bytes + slot_bytes / 4; }

// A wrong index that stays within this many bytes of an array does not stop the kernel.
constexpr std::size_t margin_bytes = 64 << 10;

enum class Space : std::uint8_t { global, constant, managed, pinned, shared, local, parameter };

enum class Origin : std::uint8_t {
  allocated,
  kernel_heap,
  registered,
  variable,
  dynamic_shared,
  host_twin,  // what the name of a __device__ variable means in host code
};

struct Region {
  Space space;
  Origin origin;
  // Each of these holds the one before it.
  Span usable;
  Span allocated;
  Span mapped;    // can be touched without a crash
  Span reserved;  // an address in here was meant for this region

  const CodePlace* made_at = nullptr;
  std::string name = {};
  const CodePlace* freed_at = nullptr;
  bool is_stream_ordered = false;  // from cudaMallocAsync
  bool is_virtual_table = false;
  bool belongs_to_harness = false;       // which reads it without the checks' knowledge
  std::size_t pitch = 0, row_bytes = 0;  // from cudaMallocPitch

  bool is_freed() const { return freed_at != nullptr; }
  bool is_on_device() const { return space != Space::pinned && space != Space::managed; }
};

// A region in one of the windows, or in the host's own memory.
Region region_at(Span span, std::size_t margin, Space space, Origin origin);

// New memory holds this. It is not a number as a float or a double, and huge as an integer.
constexpr u64 unset_pattern = 0x7FF7A5C37FB5D9E1;
// The pattern as it reads from this address on.
constexpr u64 unset_pattern_at(Address address) {
  return unset_pattern >> 8 * (address % 8) | unset_pattern << 8 * (-address % 8);
}
MYTOY_INLINE bool is_half_of_pattern(u32 word) {
  return (u32{word == static_cast<u32>(unset_pattern)} |
          u32{word == static_cast<u32>(unset_pattern >> 32)}) != 0;
}
void fill_as_unset(char* first, std::size_t bytes);

// Whether the host has any memory there.
bool is_mapped(Address address);

// Large memory is touched for the first time much more quickly in huge pages.
void ask_for_huge_pages(Span span);

class Regions {
 public:
  Regions();
  Regions(const Regions&) = delete;
  ~Regions();

  // None if the system refuses. The bytes are 0.
  Region* allocate(std::size_t bytes, Space space, Origin origin, const CodePlace* made_at);
  Region& add(const Region& region);
  // A freed allocation is remembered for long, and its addresses are not used again meanwhile.
  void free(Region& region, const CodePlace* freed_at);
  void remove(const Region& region);

  Region* around(Address address);
  // Only this function may be called from any of the host's threads.
  bool is_managed(Address address);
  // The stretch around an address that belongs to no region.
  Span gap_around(Address address) const;
  // This is quick, and errs only towards yes.
  bool may_hold(Address address) const { return megabytes_[megabyte_of(address)] || watches_all_; }

  // Makes may_hold() true for some of the host's own memory.
  void watch(Span span);
  void watch_all(bool watches) { watches_all_ = watches; }
  bool has_watched() const { return has_watched_ || watches_all_; }

  std::map<Address, Region>& all() { return by_start_; }
  std::size_t allocated_bytes() const { return allocated_bytes_; }
  // Changes whenever a region comes or goes.
  u64 generation() const { return generation_; }

 private:
  static std::uint16_t megabyte_of(Address address) {
    return static_cast<std::uint16_t>(address >> 20);
  }

  void mark(Span span);

  std::map<Address, Region> by_start_;  // of what is reserved
  std::mutex changing_;                 // held while by_start_ changes
  std::array<bool, 1 << 16> megabytes_{};
  std::deque<Region*> freed_;
  bool has_watched_ = false;
  bool watches_all_ = false;
  std::size_t address_space_;  // as ulimit -v sets it
  std::size_t reserved_bytes_ = 0;
  std::size_t freed_bytes_ = 0;
  std::size_t allocated_bytes_ = 0;
  u64 generation_ = 1;
};

}  // namespace emulator
