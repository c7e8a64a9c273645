#include "regions.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstring>

#include "device.hpp"

#ifdef MYTOY_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

namespace emulator {
namespace {

constexpr std::size_t least_gap_bytes = 16 << 20;
// A process may have about 65,000 mappings, so later allocations get no gaps, and merge into one.
constexpr std::size_t most_with_gaps = 8192;
constexpr std::size_t most_freed = 2048;
constexpr std::size_t most_freed_bytes = std::size_t{64} << 30;

char* reserve(void* at, std::size_t bytes) {
  void* start =
      mmap(at, bytes, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0), -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

void tell_sanitizer([[maybe_unused]] Span forbidden, [[maybe_unused]] Span allowed) {
#ifdef MYTOY_SANITIZE
  ASAN_POISON_MEMORY_REGION(forbidden.first, forbidden.bytes);
  ASAN_UNPOISON_MEMORY_REGION(allowed.first, allowed.bytes);
#endif
}

// d_a, from a line such as cudaMalloc((void**)&d_a, bytes).
std::string pointer_named_in(std::string_view line) {
  const std::size_t call = std::min(line.find("cudaMalloc"), line.find("cudaHostAlloc"));
  const std::size_t start = line.find('&', call) + 1;
  std::size_t end = start;
  while (end < line.size() && (std::isalnum(static_cast<unsigned char>(line[end])) != 0 ||
                               std::strchr("_.->", line[end]) != nullptr))
    ++end;
  return start == 0 || end == line.size() || std::strchr(",) ", line[end]) == nullptr
             ? ""
             : std::string(line.substr(start, end - start));
}

std::string name_of(const Region& region) {
  if (!region.name.empty() || region.origin == Origin::dynamic_shared) return region.name;
  const Line line = line_of(region.made_at);
  const std::string name = line.file == nullptr ? "" : pointer_named_in(line.text());
  return name.rfind("this->", 0) == 0 ? "" : name;  // a wrapper's member means nothing to its user
}

}  // namespace

void fill_as_unset(Span span) {
  char* at = span.first;
  char* const end = at + span.bytes;
  for (; at < end && reinterpret_cast<std::uintptr_t>(at) % 8 != 0; ++at) *at = unset_byte_at(at);
  for (; end - at >= 8; at += 8) std::memcpy(at, &unset_pattern, 8);
  for (; at < end; ++at) *at = unset_byte_at(at);
}

bool looks_unset(const char* address, std::size_t bytes) {
  return std::all_of(address, address + bytes,
                     [](const char& byte) { return byte == unset_byte_at(&byte); });
}

std::string Region::title() const {
  const std::string known = name_of(*this);
  return !known.empty()                     ? known
         : origin == Origin::dynamic_shared ? "the extern __shared__ array"
                                            : "the allocation";
}

std::string Region::element_at(const void* address, std::size_t bytes) const {
  const std::ptrdiff_t offset = usable.offset_of(address);
  const auto size = static_cast<std::ptrdiff_t>(bytes);
  if (offset == 0 && bytes == usable.bytes) return title();
  if (bytes > 16 || offset % size != 0) return "byte " + with_commas(offset) + " of " + title();
  const std::string index = std::to_string(offset / size);
  return name_of(*this).empty() ? "element " + index + " of " + title()
                                : title() + '[' + index + ']';
}

Place Region::birthplace() const {
  const std::string size =
      title() + " has " + counted(static_cast<std::int64_t>(usable.bytes), "byte");
  if (origin == Origin::dynamic_shared)
    return {line_of(made_at), size + ", from the third value in <<<>>>"};
  return {
      origin == Origin::variable ? line_in(declaration.file, declaration.line) : line_of(made_at),
      size};
}

Region* Regions::allocate(std::size_t bytes, Space space, Origin origin, const void* call_site) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t pages = (bytes + page - 1) / page * page;
  std::size_t slack = padding_bytes;
  std::size_t gap = std::max(pages, least_gap_bytes);
  char* start = by_start_.size() < most_with_gaps ? reserve(nullptr, pages + 2 * gap) : nullptr;
  if (start == nullptr) start = reserve(nullptr, pages + 2 * (gap = slack = page));
  if (start == nullptr) return nullptr;

  const Span whole{start + gap, pages};
  const Span usable{whole.first, bytes};
  const Region region{space,    origin, usable, usable, whole.widened(slack), whole.widened(gap),
                      call_site};
  if (mprotect(region.mapped.first, region.mapped.bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(region.reserved.first, region.reserved.bytes);
    return nullptr;
  }
#ifdef MADV_HUGEPAGE
  if (bytes >= least_gap_bytes) madvise(whole.first, whole.bytes, MADV_HUGEPAGE);
#endif
  fill_as_unset(usable);
  allocated_bytes_ += bytes;
  return &add(region);
}

Region& Regions::add(const Region& region) {
  for (std::size_t at = 0; at < region.mapped.bytes + (1 << 20); at += 1 << 20)
    megabytes_[megabyte_of(region.mapped.first + at)] = true;
  tell_sanitizer(region.mapped, region.usable);
  Region& added = by_start_.insert_or_assign(region.reserved.first, region).first->second;
  tell(&Watcher::region_changed, added);
  return added;
}

void Regions::free(Region& region, const void* call_site) {
  tell(&Watcher::region_changed, region);
  region.freed_at = call_site;
  allocated_bytes_ -= region.allocated.bytes;
  reserve(region.mapped.first, region.mapped.bytes);
  freed_.push_back(&region);
  freed_bytes_ += region.reserved.bytes;
  while (freed_.size() > most_freed || (freed_.size() > 1 && freed_bytes_ > most_freed_bytes)) {
    const Span reserved = freed_.front()->reserved;
    tell_sanitizer({}, freed_.front()->mapped);
    remove(*freed_.front());
    freed_.pop_front();
    freed_bytes_ -= reserved.bytes;
    munmap(reserved.first, reserved.bytes);
  }
}

void Regions::remove(Region& region) {
  tell(&Watcher::region_changed, region);
  by_start_.erase(by_start_.find(region.reserved.first));
}

Region* Regions::around(const volatile void* address) {
  auto next = by_start_.upper_bound(static_cast<const char*>(const_cast<const void*>(address)));
  return next != by_start_.begin() && (--next)->second.reserved.holds(address) ? &next->second
                                                                               : nullptr;
}

Span Regions::gap_around(const void* address) const {
  const auto next = by_start_.upper_bound(static_cast<const char*>(address));
  Span gap{nullptr, ~std::size_t{0} >> 1};
  if (next != by_start_.begin())
    gap.first = std::prev(next)->second.reserved.first + std::prev(next)->second.reserved.bytes;
  if (next != by_start_.end()) gap.bytes = gap.offset_of(next->first);
  return gap;
}

}  // namespace emulator
