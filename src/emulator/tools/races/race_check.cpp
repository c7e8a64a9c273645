// The tool that finds races. It keeps the shadow memory, and tells the Timeline what orders
// accesses.
#include <unordered_map>

#include "../tools.hpp"
#include "emulator/execute/worker.hpp"
#include "races.hpp"

namespace emulator {
namespace {

class RaceCheck final : public Tool {
 public:
  explicit RaceCheck(FaultLog& faults) : races_(timeline_, sites_, faults) {}

  void region_changed(const Region& region) override {
    races_.settle();
    shadows_.erase(region.usable.first);
  }
  void task_queued(TaskId id, const std::vector<TaskId>& after,
                   const Operation& operation) override {
    timeline_.task_queued(id, after, operation);
  }
  void task_starts(TaskId id) override {
    races_.settle();
    timeline_.task_starts(id);
  }
  void task_ends() override { races_.settle(); }
  void host_resumes(const CodePlace* /*wait*/, bool nothing_is_queued) override {
    timeline_.host_resumes(nothing_is_queued);
  }

  void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) override { shared_shadows_.clear(); }
  void block_enters(Worker& worker, bool is_new) override {
    timeline_.block_enters(worker.block->slot, worker.block->number, is_new);
  }
  void barrier_opens(Worker& /*worker*/) override { timeline_.block_synchronized(); }
  void lanes_meet(Worker& worker, const Meeting& meeting) override {
    if (meeting.function == WarpFunction::sync)
      timeline_.warp_synchronized(worker.warp->number, meeting.lanes, worker.warp->alive);
  }
  void fences(Worker& worker, Lanes lanes, Scope scope) override {
    for (const int lane : EachLane{lanes}) {
      timeline_.run_as(worker.warp->thread(lane));
      timeline_.fenced(scope != Scope::block);
    }
  }

  void host_accesses(const HostAccess& access) override {
    Site& site = sites_.of(access.place, access.kind, false);
    if (changes_memory(access.kind)) races_.settle();
    // The host can race only with work that is queued. It may watch a volatile flag.
    if (!timeline_.is_in_task()) {
      if (!timeline_.has_queued_tasks() || site.is_volatile()) return;
      timeline_.host_accessed();
    }
    Shadow& shadow = shadow_of(access.region, access.region.usable.first);
    for (std::size_t done = 0; done < access.span.bytes;)
      done += visit(site, shadow, {access.span.first + done, access.span.bytes - done}, 0, nullptr);
  }

  void accesses(Worker& worker, const WarpAccess& access) override {
    if (!access.op->is_speculative) check(worker, access);
  }
  void uses_loaded(Worker& worker, const WarpAccess& access) override { check(worker, access); }

  // A lane sees what the lanes before it have left.
  void atomics_done(Worker& worker, const WarpAccess& access, Lanes stored) override {
    const bool is_shared = access.region->space == Space::shared;
    for (const int lane : EachLane{timeline_.has_fences() ? access.lanes : 0}) {
      timeline_.run_as(worker.warp->thread(lane));
      timeline_.acquire(access.address_of_lane(lane), is_shared);
      if (has_lane(stored, lane)) timeline_.release(access.address_of_lane(lane), is_shared);
    }
  }

 private:
  void check(Worker& worker, const WarpAccess& access) {
    const Op& op = *access.op;
    Site& site = sites_.of(place_of(op, *worker.path.frame), op.access, op.is_in_library);
    Shadow& shadow = shadow_of(*access.region, access.first);
    const QuickOrder order = timeline_.quick_order(worker.warp->number, shadow.is_shared());
    const Stamp first_stamp = stamp_of(timeline_.now(), worker.warp->thread(0), site.number);
    if (site.is_atomic()) timeline_.note_atomic();
    // Of many lanes that read one value, the first and the last are remembered.
    const Lanes needless = op.access == AccessKind::read ? access.repeats & access.repeats >> 1 : 0;
    for (Lanes lanes = access.lanes & ~needless; lanes != 0; lanes &= lanes - 1) {
      if (op.access == AccessKind::read || op.access == AccessKind::write)
        lanes = check_quickly(access, lanes, shadow, order, first_stamp);
      if (lanes == 0) return;
      const int lane = first_lane(lanes);
      timeline_.run_as(worker.warp->thread(lane));
      if (site.is_atomic() || (site.is_volatile() && !changes_memory(op.access)))
        timeline_.acquire(access.address_of_lane(lane), shadow.is_shared());
      visit(site, shadow, {access.address_of_lane(lane), op.bytes}, worker.warp->thread(lane),
            &access);
    }
  }

  // `first` is where the host holds the region, so each block's shared memory has its own shadow.
  Shadow& shadow_of(const Region& region, Address first) {
    return (region.space == Space::shared ? shared_shadows_ : shadows_)
        .try_emplace(first, region)
        .first->second;
  }

  // Checks those of the bytes that lie in the first page, and returns how many they are.
  std::size_t visit(Site& site, Shadow& shadow, Span span, int thread, const WarpAccess* warp) {
    const auto offset = static_cast<std::size_t>(shadow.region.usable.offset_of(span.first));
    MYTOY_ASSERT(span.bytes > 0 && offset < shadow.region.usable.bytes);
    const Piece piece = shadow.piece_at(offset, span.bytes);
    ShadowPage& page = shadow.pages[offset / shadow_page_bytes];
    if (warp != nullptr) {
      for (Plane* plane : {&page.writes, &page.reads.oldest, &page.reads.recent})
        plane->split_warps(piece.page_bytes);
    }
    const Visit visit{
        site, stamp_of(timeline_.now(), thread, site.number), shadow, page, piece, span.first,
        warp};
    if (site.is_atomic()) {
      races_.change_atomically(visit);
    } else if (changes_memory(site.kind)) {
      races_.write(visit);
    } else {
      races_.read(visit);
    }
    return piece.bytes;
  }

  Timeline timeline_;
  Sites sites_;
  RaceFinder races_;
  std::unordered_map<Address, Shadow> shadows_, shared_shadows_;
};

}  // namespace

Tool* new_race_check(FaultLog& faults) { return new RaceCheck(faults); }

}  // namespace emulator
