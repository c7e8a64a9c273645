// Tests every access: is it within an array, has anything written there, and does it race?
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "races.hpp"

namespace emulator {
namespace {

// Literals, constant tables and tables of virtual functions, which nvcc copies to the device. The
// system says whether a byte is writable, when it is sent through a pipe and back to its place.
bool is_constant_of_program(const char* address) {
  Dl_info image{};
  int ends[2];
  if (dladdr(address, &image) == 0 || pipe(ends) != 0) return false;
  const bool is_constant =
      write(ends[1], address, 1) == 1 && read(ends[0], const_cast<char*>(address), 1) < 0;
  for (const int end : ends) close(end);
  return is_constant;
}

Span page_around(const char* address) {
  return {const_cast<char*>(address) - reinterpret_cast<std::uintptr_t>(address) % 4096, 4096};
}

bool is_copy(const Access& access) {
  return access.kind == Access::copy_from || access.kind == Access::copy_to_host_from ||
         access.kind == Access::copy_to;
}

class Checker final : public Watcher {
 public:
  void region_changed(const Region& region) override {
    races_.settle();
    ++generation_;
    shadows_.erase(&region);
    shared_shadows_.erase(&region);
  }

  void task_queued(TaskId id, const std::vector<TaskId>& after,
                   const Operation& operation) override {
    timeline_.task_queued(id, after, operation);
  }
  void task_starts(TaskId id) override { timeline_.task_starts(id); }
  void task_ends() override {
    races_.settle();
    paused_shadows_.clear();
  }
  void host_resumes(bool nothing_is_queued) override { timeline_.host_resumes(nothing_is_queued); }

  void block_enters(bool is_new) override {
    timeline_.block_enters(is_new);
    for (auto& [region, shadow] : shared_shadows_) {
      if (is_new && shadow.is_written) fill_as_unset(region->usable);
      shadow.is_written = !is_new;
      if (!is_new) swap_with_paused(shadow);
    }
  }
  void block_leaves(bool has_ended) override {
    races_.settle();
    for (auto& [region, shadow] : shared_shadows_) {
      if (!has_ended) swap_with_paused(shadow);
    }
    if (has_ended) paused_shadows_.erase(running.block->slot);
  }
  void block_synchronized() override { timeline_.block_synchronized(); }
  void grid_synchronized() override { timeline_.grid_synchronized(); }
  void warp_synchronized(int warp, unsigned lanes) override {
    timeline_.warp_synchronized(warp, lanes);
  }
  void fenced(bool whole_device) override { timeline_.fenced(whole_device); }
  void atomic_stored(const void* address) override { timeline_.release(address, last_is_shared_); }

  void accessed(const Access& access) override {
    const Site* site = side == Side::kernel ? sites_.recent(access, true) : nullptr;
    if (site == nullptr || site->generation != generation_ || site->shadow == nullptr ||
        !site->known.holds(access.address, access.bytes))
      return check(access);
    const auto offset = static_cast<std::size_t>(site->known.offset_of(access.address));
    ShadowPage& page = site->shadow->pages[offset / shadow_page_bytes];
    const auto first = static_cast<unsigned>(offset % shadow_page_bytes);
    const auto bytes = static_cast<unsigned>(access.bytes);
    const bool is_done =
        access.kind == Access::read
            ? !may_be_unset(access) && races_.read_quickly(*site, page, first, bytes)
            : access.kind == Access::write && races_.write_quickly(*site, page, first, bytes);
    if (!is_done) check(access);
  }

 private:
  static bool may_be_unset(const Access& access) {
    return *access.address == unset_byte_at(access.address);
  }

  __attribute__((noinline)) void check(const Access& access) {
    Site& site = sites_.of(access, in_kernel());
    if (access.kind >= Access::write) races_.settle();
    const bool is_known =
        site.generation == generation_ && site.known.holds(access.address, access.bytes);
    if ((!is_known && !locate(access, site)) || site.shadow == nullptr) return;
    if ((access.kind < Access::write || access.kind == Access::atomic_update) &&
        may_be_unset(access))
      check_written(access, site);
    // The host can race only with work that is queued. It may watch a volatile flag.
    if (!device().is_running_tasks) {
      if (!timeline_.has_queued_tasks() || site.is_volatile()) return;
      timeline_.host_accessed();
    }
    look_for_races(access, site);
  }

  MYTOY_INLINE Visit first_visit(Site& site, const char* address, std::size_t bytes, int thread) {
    const auto offset = static_cast<std::size_t>(site.known.offset_of(address));
    const std::size_t first = offset % shadow_page_bytes;
    const std::size_t page_bytes =
        std::min<std::size_t>(site.known.bytes - (offset - first), shadow_page_bytes);
    return {
        site,
        stamp_of(timeline_.now(), thread, site.number),
        site.shadow->pages[offset / shadow_page_bytes],
        {static_cast<unsigned>(first), static_cast<unsigned>(std::min(bytes, page_bytes - first)),
         static_cast<unsigned>(page_bytes)},
        address};
  }

  // Each block has shared memory of its own.
  void swap_with_paused(Shadow& shadow) {
    std::vector<ShadowPage>& saved = paused_shadows_[running.block->slot][&shadow];
    saved.resize(shadow.pages.size());
    saved.swap(shadow.pages);
  }

  // False if the access is outside what it may use, which has then been reported.
  __attribute__((noinline)) bool locate(const Access& access, Site& site) {
    const Region* region = device().regions.around(access.address);
    if (region == nullptr) {
      if (in_kernel() && (access.kind >= Access::write || !is_constant_of_program(access.address)))
        report_stray_access(access, nullptr);
      site.known =
          in_kernel() ? page_around(access.address) : device().regions.gap_around(access.address);
      site.shadow = nullptr;
    } else if (region->freed_at != nullptr || !region->usable.holds(access.address, access.bytes) ||
               (!in_kernel() && !is_copy(access) && region->is_on_device())) {
      // The runtime tests copies, and the host may use registered memory as it likes.
      if (!is_copy(access) && (in_kernel() || region->origin != Origin::registered))
        report_stray_access(access, region);
      return false;
    } else {
      site.known = region->usable;
      site.is_shared = region->space == Space::shared;
      site.shadow = &(site.is_shared ? shared_shadows_.try_emplace(region, *region).first->second
                                     : shadows_.try_emplace(region, *region).first->second);
    }
    site.generation = generation_;
    return true;
  }

  // Libraries write without a hook, and copies carry unset bytes along. So memory is unset if it
  // still holds the pattern, and no thread has stored that there.
  __attribute__((noinline)) void check_written(const Access& access, Site& site) {
    const Region& region = site.shadow->region;
    if (access.kind == Access::copy_from || !looks_unset(access.address, access.bytes)) return;
    if (region.origin == Origin::registered ||
        (region.origin == Origin::variable && !site.is_shared))
      return;
    const Visit visit = first_visit(site, access.address, access.bytes, 0);
    std::size_t least_proof = region.is_on_device() ? 0 : 4;
    for (const Plane* plane : {&visit.page.writes, &visit.page.atomics.oldest}) {
      for (const Stamp stamp : plane->overlapping(visit.piece)) {
        if (stamp == 0 || (site.is_shared && tick_of(stamp) < timeline_.block_start())) continue;
        if (sites_.of(stamp).kind != Access::copy_to) return;
        least_proof = 8;
      }
    }
    // Data may equal a part of the pattern by chance, so a whole word must.
    const std::size_t word = site.known.offset_of(access.address) / 8 * 8;
    const std::size_t word_bytes = std::min<std::size_t>(8, site.known.bytes - word);
    if (least_proof > 0 &&
        (word_bytes < least_proof || !looks_unset(site.known.first + word, word_bytes)))
      return;
    report_unset(access, site, region);
    // Queued work may yet show that the cause is a race.
    if (!timeline_.has_queued_tasks()) print_faults();
  }

  void look_for_races(const Access& access, Site& site) {
    if (in_kernel() && site.is_atomic()) timeline_.note_atomic();
    last_is_shared_ = site.is_shared;
    if (in_kernel() && (site.is_atomic() || access.kind == Access::volatile_read))
      timeline_.acquire(access.address, site.is_shared);
    for (std::size_t done = 0; done < access.bytes;) {
      const Visit visit = first_visit(site, access.address + done, access.bytes - done,
                                      in_kernel() ? running.thread->number : 0);
      if (site.is_atomic()) {
        races_.change_atomically(visit);
      } else if (access.kind >= Access::write) {
        races_.write(visit);
      } else {
        races_.read(visit);
      }
      done += visit.piece.bytes;
    }
  }

  Timeline timeline_;
  Sites sites_;
  RaceFinder races_{timeline_, sites_};
  std::uint64_t generation_ = 1;
  std::unordered_map<const Region*, Shadow> shadows_;
  std::unordered_map<const Region*, Shadow> shared_shadows_;
  std::map<int, std::map<const Shadow*, std::vector<ShadowPage>>> paused_shadows_;  // by slot
  bool last_is_shared_ = false;  // of the atomic that is under way
};

// mylab run --no-check sets the variable.
[[maybe_unused]] const Device* const checked_device = [] {
#ifndef MYTOY_SANITIZE
  if (std::getenv("MYTOY_NO_CHECK") == nullptr) add_watcher(*(device().checker = new Checker));
#endif
  return &device();
}();

}  // namespace
}  // namespace emulator
