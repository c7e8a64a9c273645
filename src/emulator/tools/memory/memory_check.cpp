// The tool that finds indices just outside their arrays, and values that nothing has set.
#include "../tools.hpp"
#include "undefined_values.hpp"
#include "unset_bytes.hpp"

namespace emulator {
namespace {

class MemoryCheck final : public Tool {
 public:
  explicit MemoryCheck(FaultLog& faults) : faults_(faults) {}

  void region_changed(const Region& region) override { unset_.forget(region); }

  void block_enters(Worker& worker, bool is_new) override {
    Block& block = *worker.block;
    if (blocks_.size() <= static_cast<std::size_t>(block.slot)) blocks_.resize(block.slot + 1);
    warps_ = &blocks_[block.slot];
    if (!is_new) return;
    warps_->clear();
    const Span shared{address_of(block.shared_memory.data()),
                      block.shared_memory.size() * sizeof(u64)};
    fill_as_unset(pointer_to(shared.first), shared.bytes);
    unset_.forget(shared);
  }

  // A GPU would not notice such an access either, so the kernel goes on.
  void strays(Worker& worker, const WarpAccess& access) override {
    const int lane = first_lane(access.lanes);
    const ThreadAt who = worker.thread_at(*access.op, lane);
    faults_.note({"out-of-bounds", who.place}, [&] {
      return describe_stray(stray_of_thread(*worker.launch, worker.block->number, who, *access.op,
                                            access.address_of_lane(lane)),
                            *access.region);
    });
  }

  void accesses(Worker& worker, const WarpAccess& access) override {
    const Op& op = *access.op;
    if (op.result_count == 0) return unset_.note_store(access);
    // A library may read all of a tile, and drop the part that lies beyond its input.
    const bool is_trusted = op.is_in_library && access.region->space == Space::shared;
    if (op.access != AccessKind::atomic_exchange && !is_trusted && UnsetBytes::may_be_unset(access))
      check_loads(worker, access);
  }
  void atomics_done(Worker& /*worker*/, const WarpAccess& access, Lanes /*stored*/) override {
    if (access.op->result_count > 0) unset_.note_atomic(access);
  }

  void executes(Worker& worker, const Op& op, Lanes lanes) override {
    if (warps_->empty()) return;
    if (UndefinedValues& values = (*warps_)[worker.warp->number]; !values.empty())
      values.follow(worker, op, lanes, faults_);
  }

  void lanes_meet(Worker& worker, const Meeting& meeting) override {
    if (meeting.function == WarpFunction::sync || (warps_->empty() && meeting.lanes == all_lanes))
      return;
    UndefinedValues& values = (*warps_)[worker.warp->number];
    values.follow(worker, meeting);
    worker.warp->is_followed |= !values.empty();
  }

  void host_accesses(const HostAccess& access) override {
    const Region& region = access.region;
    if (access.kind == AccessKind::copy_to) unset_.note_copy_into(region);
    if (changes_memory(access.kind) || access.kind == AccessKind::copy_from ||
        !unset_.are_unset(region, region.usable.first, access.span))
      return;
    report_unset(faults_, "",
                 {line_of(access.place),
                  access.kind == AccessKind::copy_to_host_from
                      ? "this copy takes nothing but unset bytes from " + title_of(region)
                      : "the host reads " + element_at(region, access.span)},
                 access.place, region);
  }

 private:
  void check_loads(Worker& worker, const WarpAccess& access) {
    const Op& op = *access.op;
    const Region& region = *access.region;
    const std::size_t each = op.bytes / op.result_count;
    for (const int lane : EachLane{access.lanes}) {
      const Address held = address_of(access.bytes_of(lane));
      for (int i = 0; i < op.result_count; ++i) {
        if (!unset_.are_unset(region, access.first, {held + i * each, each})) continue;
        Undefined value{
            worker.thread_at(op, lane), &region, {access.address_of_lane(lane) + i * each, each}};
        value.may_be_padding = !unset_.are_unset(region, access.first, {held, op.bytes}) ||
                               !UnsetBytes::is_word_untouched(region, access.first, held);
        if (op.access == AccessKind::atomic_update) {
          report_undefined(faults_, worker, value, value.who);
        } else {
          (*warps_)[worker.warp->number].set(access.registers + op.results[i].offset, lane, &value);
          worker.warp->is_followed = true;
        }
      }
    }
  }

  using Warps = std::map<int, UndefinedValues>;  // by their numbers

  FaultLog& faults_;
  UnsetBytes unset_;
  std::deque<Warps> blocks_;  // by slot
  Warps* warps_ = nullptr;    // of the running block
};

}  // namespace

Tool* new_memory_check(FaultLog& faults) { return new MemoryCheck(faults); }

}  // namespace emulator
