// The tool that finds races. It keeps the shadow memory, and tells the Timeline what orders
// accesses.
#include <unordered_map>

#include "../tools.hpp"
#include "emulator/execute/worker.hpp"
#include "races.hpp"

namespace emulator {
namespace {

// So many accesses of a kernel, over all of its launches, are compared with every reader.
constexpr int thorough_accesses = 1 << 16;

// Whether the Op can order some threads and leave out others.
bool orders_some_threads(const Op& op) {
  if (op.instruction == nullptr) return false;
  const std::string& name = op.instruction->name;
  if (op.kind == Op::warp_function && name.rfind("bar", 0) == 0)
    return static_cast<Lanes>(op.instruction->operands[0].value) != all_lanes;
  return name.rfind("membar", 0) == 0 || name.rfind("fence", 0) == 0 ||
         name.find(".release") != std::string::npos;
}

Scope scope_of(const WarpAccess& access) {
  return access.region->space == Space::shared ? Scope::block : access.op->scope;
}

class RaceCheck final : public Tool {
 public:
  explicit RaceCheck(FaultLog& faults) : races_(timeline_, sites_, waits_, faults) {}

  // A launch that can race with no other task, and not with the host, need leave no stamps.
  bool must_watch() const override { return !timeline_.is_task_alone(); }
  std::unique_ptr<Tool> new_twin(const TwinSetting& setting) override {
    const Launch& launch = setting.launch;
    auto twin = std::make_unique<RaceCheck>(setting.doubts);
    twin->thorough_left_ = thorough_left_;
    twin->task_queued(1, {}, {launch.kernel->name.name, launch.place, nullptr, launch.shape});
    twin->task_starts(1);
    return twin;
  }
  void learn_from(Tool& twin) override {
    for (const auto& [code, left] : static_cast<RaceCheck&>(twin).thorough_left_) {
      int& own = thorough_left_.try_emplace(code, left).first->second;
      own = std::min(own, left);
    }
  }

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
    if (!timeline_.is_task_alone()) {
      drop_stale_shadows();
    } else if (timeline_.actor().task->operation.launch) {
      has_stale_shadows_ = true;
    }
  }
  void child_starts(const Operation& launch) override {
    races_.settle();
    timeline_.child_starts(launch);
  }
  void task_ends() override { races_.settle(); }
  void host_resumes(const CodePlace* /*wait*/, bool nothing_is_queued) override {
    timeline_.host_resumes(nothing_is_queued);
  }

  void host_waits_in_vain(const CodePlace* wait) override { timeline_.host_waited_in_vain(wait); }

  void grid_starts(Worker& worker) override {
    const Code& code = *worker.launch->kernel->code;
    const auto [entry, is_new] = thorough_left_.try_emplace(&code);
    if (is_new && code.place != nullptr &&
        std::any_of(code.ops.begin(), code.ops.end(), orders_some_threads))
      entry->second = thorough_accesses;
    own_thorough_left_ = &entry->second;
    races_.remember_all_readers(entry->second > 0);
  }
  void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) override {
    races_.remember_all_readers(false);
    waits_.kernel_ends();
    shared_shadows_.clear();
  }
  void block_enters(Worker& worker, bool is_new) override {
    timeline_.block_enters(worker.block->slot, worker.block->number, is_new);
    waits_.block_enters(worker.block->number);
  }
  void block_ends(Worker& /*worker*/) override { waits_.block_ends(); }
  void barrier_opens(Worker& /*worker*/) override { timeline_.block_synchronized(); }
  void lanes_meet(Worker& worker, const Meeting& meeting) override {
    if (meeting.function == WarpFunction::sync)
      timeline_.warp_synchronized(worker.warp->number, meeting.lanes, worker.warp->alive);
  }
  void fences(Worker& worker, Lanes lanes, Scope scope) override {
    for (const int lane : EachLane{lanes}) {
      timeline_.run_as(worker.warp->thread(lane));
      timeline_.fenced(scope);
      waits_.fences(worker.warp->thread(lane), scope);
    }
  }

  void host_accesses(const HostAccess& access) override {
    if (changes_memory(access.kind) && races_.has_unsettled()) races_.settle();
    // The host can race only with work that is queued. It may watch a volatile flag.
    if (!timeline_.is_in_task()) {
      if (!timeline_.has_queued_tasks() || Site{nullptr, access.kind}.is_volatile()) return;
      timeline_.host_accessed();
      drop_stale_shadows();
    }
    Site& site = sites_.of(access.place, access.kind, nullptr);
    Shadow& shadow = shadow_of(access.region, access.region.usable.first);
    for (std::size_t done = 0; done < access.span.bytes;)
      done += visit(site, shadow, {access.span.first + done, access.span.bytes - done}, 0, nullptr);
  }

  void accesses(Worker& worker, const WarpAccess& access) override {
    if (!access.op->is_speculative && !worker.cannot_race) check(worker, access);
  }
  void uses_loaded(Worker& worker, const WarpAccess& access) override { check(worker, access); }

  // A lane sees what the lanes before it have left.
  void atomics_done(Worker& worker, const WarpAccess& access, Lanes stored) override {
    const Op& op = *access.op;
    const bool takes_lock = op.purpose.update == Update::swap && op.purpose.is_awaited &&
                            !op.acquires && !op.is_in_library;
    for (const int lane : EachLane{timeline_.has_fences() || takes_lock ? access.lanes : 0}) {
      const Address word = access.address_of_lane(lane);
      timeline_.run_as(worker.warp->thread(lane));
      look_at(word, access);
      if (!has_lane(stored, lane)) continue;
      timeline_.release(word, scope_of(access));
      if (takes_lock)
        waits_.takes_lock(worker.warp->thread(lane), word, access.region->space == Space::shared,
                          place_of(op, *worker.path.frame));
    }
  }

 private:
  // After a launch that was alone, no stamp matters. But the size of the cells shows in a report,
  // and it depends on whether that launch has left stamps.
  void drop_stale_shadows() {
    if (!std::exchange(has_stale_shadows_, false)) return;
    races_.settle();
    shadows_.clear();
  }

  void check(Worker& worker, const WarpAccess& access) {
    const Op& op = *access.op;
    Site& site = sites_.of(place_of(op, *worker.path.frame), op.access, &op);
    Shadow& shadow = shadow_of(*access.region, access.first);
    if (waits_.has_unfenced_holders() && !site.is_atomic()) {
      for (const int lane : EachLane{access.lanes})
        waits_.accesses(worker.warp->thread(lane), site);
    }
    const bool may_hand_over = op.purpose.is_awaited || waits_.has_any() || timeline_.has_fences();
    if ((site.is_strong() && may_hand_over) || races_.remembers_all_readers())
      return check_each_lane(worker, access, site, shadow);

    const QuickOrder order = timeline_.quick_order(worker.warp->number, shadow.is_shared());
    const Stamp first_stamp = stamp_of(timeline_.now(), worker.warp->thread(0), site.number);
    const bool is_plain = op.purpose.tolerates == 0 && !site.is_atomic();
    // Of many lanes that read one value, the first and the last are remembered.
    const Lanes needless = op.access == AccessKind::read ? access.repeats & access.repeats >> 1 : 0;
    for (Lanes lanes = access.lanes & ~needless; lanes != 0; lanes &= lanes - 1) {
      if (is_plain) lanes = check_quickly(access, lanes, shadow, order, first_stamp);
      if (lanes == 0) return;
      const int lane = first_lane(lanes);
      timeline_.run_as(worker.warp->thread(lane));
      visit(site, shadow, {access.address_of_lane(lane), op.bytes}, worker.warp->thread(lane),
            &access);
    }
  }

  void check_each_lane(Worker& worker, const WarpAccess& access, Site& site, Shadow& shadow) {
    const Op& op = *access.op;
    for (const int lane : EachLane{access.lanes}) {
      const int thread = worker.warp->thread(lane);
      const Address word = access.address_of_lane(lane);
      timeline_.run_as(thread);
      if (op.purpose.is_awaited)
        waits_.waits_for(thread, word, op.purpose.only_waits ? site.place : nullptr);
      if (site.is_atomic() || (op.access == AccessKind::volatile_read && !op.purpose.is_awaited))
        waits_.goes_on(thread);
      if (site.is_strong()) look_at(word, access);
      const bool is_flag = site.is_strong() && op.purpose.tolerates != all_updates &&
                           waits_.has_waited_for(thread, word);
      visit(is_flag ? sites_.tolerant(site) : site, shadow, {word, op.bytes}, thread, &access);
      if (op.access == AccessKind::volatile_write) timeline_.release(word, scope_of(access));
    }
    if (races_.remembers_all_readers() && (*own_thorough_left_ -= count_of(access.lanes)) <= 0)
      races_.remember_all_readers(false);
  }

  // A thread that ignores what it finds has learnt nothing.
  void look_at(Address word, const WarpAccess& access) {
    if (!timeline_.has_fences() || !access.op->purpose.is_heeded) return;
    timeline_.look_at(word, scope_of(access));
    if (access.op->acquires) timeline_.acquire(access.op->scope);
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
  Waits waits_;
  RaceFinder races_;
  std::unordered_map<const Code*, int> thorough_left_;  // for each kernel
  int* own_thorough_left_ = nullptr;
  bool has_stale_shadows_ = false;
  std::unordered_map<Address, Shadow> shadows_, shared_shadows_;
};

}  // namespace

Tool* new_race_check(FaultLog& faults) { return new RaceCheck(faults); }

}  // namespace emulator
