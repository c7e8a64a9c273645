#include "footprints.hpp"

#include <sys/mman.h>

#include <thread>

namespace emulator {

WrittenRegion::WrittenRegion(const Region& region)
    : span_(region.usable),
      copy_(static_cast<char*>(mmap(nullptr, span_.bytes, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      states_(span_.bytes / footprint_page_bytes + 1),
      repeated_words_(states_.size()) {
  if (copy_ == MAP_FAILED) throw std::bad_alloc();
  ask_for_huge_pages({address_of(copy_), span_.bytes});
}

WrittenRegion::~WrittenRegion() { munmap(copy_, span_.bytes); }

std::size_t WrittenRegion::bytes_in(std::size_t page) const {
  return std::min(footprint_page_bytes, span_.bytes - page * footprint_page_bytes);
}

void WrittenRegion::save(std::size_t page) {
  const std::size_t offset = page * footprint_page_bytes;
  if (State state = untouched; states_[page].compare_exchange_strong(state, being_saved)) {
    const char* bytes = pointer_to(span_.first + offset);
    if (bytes_in(page) == footprint_page_bytes &&
        std::memcmp(bytes, bytes + sizeof(u64), footprint_page_bytes - sizeof(u64)) == 0) {
      repeated_words_[page] = read_as<u64>(bytes);
    } else {
      std::memcpy(copy_ + offset, bytes, bytes_in(page));
    }
    states_[page] = saved;
  }
  while (states_[page] != saved) std::this_thread::yield();
}

void WrittenRegion::restore() const {
  for (std::size_t page = 0, offset = 0; page < pages(); ++page, offset += footprint_page_bytes) {
    char* bytes = pointer_to(span_.first + offset);
    if (const std::optional<u64>& word = repeated_words_[page]) {
      for (std::size_t at = 0; at < footprint_page_bytes; at += sizeof(u64))
        std::memcpy(bytes + at, &*word, sizeof(u64));
    } else if (states_[page] == saved) {
      std::memcpy(bytes, copy_ + offset, bytes_in(page));
    }
  }
}

WrittenRegion* RegionUses::use(const Region& region, bool writes) {
  const std::lock_guard guard(turn_);
  const auto [entry, is_new] = regions_.try_emplace(&region);
  if (is_new && writes) entry->second = std::make_unique<WrittenRegion>(region);
  if (writes && !entry->second) {
    mistaken_.push_back(&region);
    throw Interference();
  }
  return entry->second.get();
}

// The saved pages stay right, because the memory is again as it was.
bool RegionUses::start_again() {
  for (const auto& [region, written] : regions_) {
    if (written) written->restore();
  }
  for (const Region* region : mistaken_)
    regions_[region] = std::make_unique<WrittenRegion>(*region);
  return !std::exchange(mistaken_, {}).empty();
}

std::vector<std::pair<const Region*, bool>> RegionUses::all() const {
  std::vector<std::pair<const Region*, bool>> uses;
  uses.reserve(regions_.size());
  for (const auto& [region, written] : regions_) uses.emplace_back(region, written != nullptr);
  return uses;
}

CoreFootprint::Own& CoreFootprint::own_of(const Region& region, bool writes) {
  auto& [known, own] = recent_[(region.usable.first >> 24) % recent_.size()];
  if (known != &region) {
    const auto [entry, is_new] = regions_.try_emplace(&region);
    known = &region;
    own = &entry->second;
    if (is_new && (own->shared = uses_.use(region, writes)) != nullptr)
      own->pages.resize(own->shared->pages());
  }
  if (writes && own->shared == nullptr) uses_.use(region, true);  // which throws
  return *own;
}

void CoreFootprint::mark(Own& own, u64 offset, u64 bytes, const Op& op) {
  const bool writes = changes_memory(op.access);
  while (bytes > 0) {
    std::unique_ptr<Page>& page = own.pages[offset / footprint_page_bytes];
    if (!page) page = std::make_unique<Page>();
    if (writes && !std::exchange(page->is_saved, true))
      own.shared->save(offset / footprint_page_bytes);
    const u64 count = std::min(bytes, 64 - offset % 64);
    const u64 bits = ~u64{0} >> (64 - count) << offset % 64;
    const std::size_t word = offset % footprint_page_bytes / 64;
    (op.is_reduction ? page->reduced : page->touched)[word] |= bits;
    if (writes && !op.is_reduction) page->written[word] |= bits;
    // A thread that misses a postponed reduction could loop for ever.
    if ((page->reduced[word] & page->touched[word]) != 0) throw Interference();
    offset += count;
    bytes -= count;
  }
}

void CoreFootprint::accesses(Worker& worker, const WarpAccess& access) {
  worker.cannot_race = false;
  if (access.region->space == Space::shared) return;
  const bool writes = changes_memory(access.op->access);
  Own& own = own_of(*access.region, writes);
  worker.cannot_race = own.shared == nullptr || access.op->is_reduction;
  if (own.shared == nullptr) return;
  if (access.op->result_count > 0 && !std::exchange(own.was_read, true))
    uses_.note_read_of_written();
  for (Lanes lanes = access.lanes & ~access.repeats; lanes != 0;) {
    const int lane = first_lane(lanes);
    const u64 length = 1 + __builtin_ctzll(~(u64{access.neighbours & lanes} >> lane >> 1));
    mark(own, access.offsets[lane], length * access.op->bytes, *access.op);
    lanes &= static_cast<Lanes>(~u64{0} << (lane + length));
  }
}

bool CoreFootprint::collides_with(const CoreFootprint& other) const {
  u64 common = 0;
  for (const auto& [region, own] : regions_) {
    const auto theirs = other.regions_.find(region);
    for (std::size_t page = 0; theirs != other.regions_.end() && page < own.pages.size(); ++page) {
      const Page *a = own.pages[page].get(), *b = theirs->second.pages[page].get();
      for (std::size_t word = 0; a != nullptr && b != nullptr && word < a->touched.size(); ++word)
        common |= ((a->written[word] | a->reduced[word]) & b->touched[word]) |
                  (a->touched[word] & (b->written[word] | b->reduced[word]));
    }
  }
  return common != 0;
}

}  // namespace emulator
