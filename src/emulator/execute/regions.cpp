#include "regions.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace emulator {
namespace {

constexpr std::size_t least_gap_bytes = 16 << 20;
constexpr std::size_t huge_page_bytes = 2 << 20;
// A process may have about 65,000 mappings, so later allocations get no gaps, and merge into one.
constexpr std::size_t most_with_gaps = 8192;
constexpr std::size_t most_freed = 2048;
constexpr std::size_t most_freed_bytes = std::size_t{64} << 30;

// Returns 0 if the system refuses.
Address reserve(Address at, std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != 0 ? MAP_FIXED : 0);
  const void* start = mmap(pointer_to(at), bytes, PROT_NONE, flags, -1, 0);
  return start == MAP_FAILED ? 0 : address_of(start);
}

void give_back(Span span) { munmap(pointer_to(span.first), span.bytes); }

}  // namespace

Region region_at(Span span, std::size_t margin, Space space, Origin origin) {
  return {space, origin, span, span, span.widened(margin), span.widened(margin)};
}

void fill_as_unset(char* first, std::size_t bytes) {
  const u64 pattern = unset_pattern_at(address_of(first));
  for (std::size_t i = 0; i < bytes / 8; ++i) std::memcpy(first + 8 * i, &pattern, 8);
  if (bytes % 8 != 0) std::memcpy(first + bytes / 8 * 8, &pattern, bytes % 8);
}

bool is_mapped(Address address) {
  return msync(pointer_to(address - address % sysconf(_SC_PAGESIZE)), 1, MS_ASYNC) == 0;
}

void ask_for_huge_pages(Span span) {
  const Address first = (span.first + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
  if (span.holds(first, huge_page_bytes))
    madvise(pointer_to(first), span.bytes - (first - span.first), MADV_HUGEPAGE);
}

Regions::Regions() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  address_space_ = limit.rlim_cur;
}

Regions::~Regions() {
  for (const auto& [start, region] : by_start_) {
    if (region.origin != Origin::registered && region.origin != Origin::host_twin)
      give_back(region.reserved);
  }
}

Region* Regions::allocate(std::size_t bytes, Space space, Origin origin, const CodePlace* made_at) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t pages = (bytes + page - 1) / page * page;
  std::size_t slack = margin_bytes;
  std::size_t gap = std::max(pages, least_gap_bytes);
  const bool has_room =
      by_start_.size() < most_with_gaps && reserved_bytes_ + pages + 2 * gap < address_space_ / 4;
  Address start = has_room ? reserve(0, pages + 2 * gap) : 0;
  if (start == 0) start = reserve(0, pages + 2 * (gap = slack = page));
  if (start == 0) return nullptr;

  const Span whole{start + gap, pages};
  const Span usable{whole.first, bytes};
  const Region region{space,  origin, usable, usable, whole.widened(slack), whole.widened(gap),
                      made_at};
  if (mprotect(pointer_to(region.mapped.first), region.mapped.bytes, PROT_READ | PROT_WRITE) != 0) {
    give_back(region.reserved);
    return nullptr;
  }
  ask_for_huge_pages(whole);
  allocated_bytes_ += bytes;
  reserved_bytes_ += region.reserved.bytes;
  return &add(region);
}

void Regions::mark(Span span) {
  for (std::size_t at = 0; at < span.bytes + (1 << 20); at += 1 << 20)
    megabytes_[megabyte_of(span.first + at)] = true;
}

void Regions::watch(Span span) {
  mark(span);
  has_watched_ = true;
}

Region& Regions::add(const Region& region) {
  const std::lock_guard guard(changing_);
  mark(region.mapped);
  ++generation_;
  return by_start_.insert_or_assign(region.reserved.first, region).first->second;
}

void Regions::free(Region& region, const CodePlace* freed_at) {
  MYTOY_ASSERT(freed_at != nullptr && !region.is_freed());
  ++generation_;
  region.freed_at = freed_at;
  allocated_bytes_ -= region.allocated.bytes;
  reserve(region.mapped.first, region.mapped.bytes);
  freed_.push_back(&region);
  freed_bytes_ += region.reserved.bytes;
  while (freed_.size() > most_freed ||
         (freed_.size() > 1 && freed_bytes_ > std::min(most_freed_bytes, address_space_ / 8))) {
    const Span reserved = freed_.front()->reserved;
    remove(*freed_.front());
    freed_.pop_front();
    freed_bytes_ -= reserved.bytes;
    reserved_bytes_ -= reserved.bytes;
    give_back(reserved);
  }
}

void Regions::remove(const Region& region) {
  const std::lock_guard guard(changing_);
  ++generation_;
  by_start_.erase(by_start_.find(region.reserved.first));
}

Region* Regions::around(Address address) {
  auto next = by_start_.upper_bound(address);
  return next != by_start_.begin() && (--next)->second.reserved.holds(address) ? &next->second
                                                                               : nullptr;
}

bool Regions::is_managed(Address address) {
  if (!megabytes_[megabyte_of(address)]) return false;
  const std::lock_guard guard(changing_);
  const Region* region = around(address);
  return region != nullptr && region->space == Space::managed;
}

Span Regions::gap_around(Address address) const {
  const auto next = by_start_.upper_bound(address);
  Span gap{0, ~std::size_t{0} >> 1};
  if (next != by_start_.begin()) {
    const Span before = std::prev(next)->second.reserved;
    gap.first = before.first + before.bytes;
  }
  if (next != by_start_.end()) gap.bytes = gap.offset_of(next->first);
  return gap;
}

}  // namespace emulator
