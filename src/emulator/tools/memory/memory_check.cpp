// The tool that finds indices just outside their arrays, and values that nothing has set.
#include "../tools.hpp"
#include "host_reads.hpp"
#include "pending_copies.hpp"
#include "undefined_values.hpp"
#include "unset_bytes.hpp"

namespace emulator {
namespace {

// To follow a value through the registers is slow. After a load has had so many faults, each unset
// value that it loads counts as one more.
constexpr s64 most_followed = 10'000;

class MemoryCheck final : public Tool {
 public:
  MemoryCheck(FaultLog& faults, Regions& regions)
      : faults_(faults),
        regions_(regions),
        copies_(regions),
        host_reads_(faults, regions, copies_) {}

  std::unique_ptr<Tool> new_twin(const TwinSetting& setting) override {
    auto twin = std::make_unique<MemoryCheck>(setting.doubts, regions_);
    twin->unset_ = unset_;
    twin->copies_.take_regions_of(copies_);
    return twin;
  }
  void learn_from(Tool& twin) override {
    auto& other = static_cast<MemoryCheck&>(twin);
    for (const BlockState& block : other.blocks_) other.unset_.forget(block.shared);
    unset_.learn_from(other.unset_);
  }

  void region_changed(const Region& region) override {
    unset_.forget(region);
    copies_.forget(region);
  }

  void block_enters(Worker& worker, bool is_new) override {
    Block& block = *worker.block;
    if (blocks_.size() <= static_cast<std::size_t>(block.slot)) blocks_.resize(block.slot + 1);
    warps_ = &blocks_[block.slot].warps;
    pending_ = &blocks_[block.slot].pending;
    if (!is_new) return;
    blocks_[block.slot] = {};
    const Span shared{address_of(block.shared_memory.data()),
                      block.shared_memory.size() * sizeof(u64)};
    fill_as_unset(pointer_to(shared.first), shared.bytes);
    unset_.forget(blocks_[block.slot].shared = shared);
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
    if (op.is_async) pending_->starts(worker, access);
    if (op.result_count == 0) return note_store(worker, access);
    if (!pending_->empty()) pending_->check(worker, access, faults_);
    // A library may read all of a tile, and drop the part that lies beyond its input.
    const bool is_trusted = op.is_in_library && access.region->space == Space::shared;
    if (op.access != AccessKind::atomic_exchange && !is_trusted && UnsetBytes::may_be_unset(access))
      check_loads(worker, access);
  }
  void atomics_done(Worker& /*worker*/, const WarpAccess& access, Lanes /*stored*/) override {
    if (access.op->result_count > 0) unset_.note_atomic(access);
  }

  void commits_copies(Worker& worker, Lanes lanes) override {
    for (const int lane : EachLane{lanes}) pending_->commits(worker.warp->thread(lane));
  }
  void waits_for_copies(Worker& worker, Lanes lanes, s64 groups_left) override {
    for (const int lane : EachLane{lanes}) pending_->waits(worker.warp->thread(lane), groups_left);
  }

  void executes(Worker& worker, const Op& op, Lanes lanes) override {
    if (warps_->empty()) return;
    if (UndefinedValues& values = (*warps_)[worker.warp->number]; !values.empty())
      values.follow(worker, op, lanes,
                    [&](const Undefined& value, ThreadAt user) { report(worker, value, user); });
  }

  void lanes_meet(Worker& worker, const Meeting& meeting) override {
    if (meeting.function == WarpFunction::sync || (warps_->empty() && meeting.lanes == all_lanes))
      return;
    UndefinedValues& values = (*warps_)[worker.warp->number];
    values.follow(worker, meeting);
    if (!values.empty()) worker.warp->add_follower(*this);
  }

  void host_accesses(const HostAccess& access) override {
    const Region& region = access.region;
    if (access.kind == AccessKind::copy_to) unset_.note_copy_into(region);
    host_reads_.accesses(access.span, &region, access.kind);
    if (access.kind < AccessKind::copy_from && may_start_pattern(access.span.first))
      check_host_read(access);
  }

  void host_accesses_own(Span span, AccessKind kind, const CodePlace* place) override {
    host_reads_.accesses(span, nullptr, kind);
    if (const auto* target = kind < AccessKind::copy_from ? copies_.target_of(span) : nullptr)
      host_reads_.reads_unset(span, target->shift, target->trail, place, "a value");
  }
  void library_computes_with(const HostAccess& access, const std::string& routine) override {
    if (const std::optional<Address> first = first_unset(access.region, access.span))
      report_unset(faults_, ", in " + routine,
                   {line_of(access.place), "reads " + element_at(access.region, {*first, 1})},
                   access.place, trail_from(access.region, *first));
  }
  void task_starts(TaskId /*id*/) override { host_reads_.settle(); }
  void program_ends() override { host_reads_.settle(); }

  void copies(const Copy& copy) override {
    if (copy.from_region == nullptr) {
      if (copy.to_region == nullptr) copies_.pass_on(copy.from, copy.to, copy.place);
      return;
    }
    const Region& source = *copy.from_region;
    const std::optional<Address> first = first_unset(source, copy.from);
    if (!first) return copies_.forget({copy.to, copy.from.bytes});
    const Trail trail = trail_from(source, *first);
    if (copy.to_region == nullptr) {
      copies_.note({copy.to, copy.from.bytes}, copy.from.first - copy.to, trail, copy.place);
    } else if (copy.to_region->belongs_to_harness &&
               are_unset(source, source.usable.first, copy.from)) {
      report_unset(
          faults_, "",
          {line_of(copy.place), "this copy takes nothing but unset bytes from " + title_of(source)},
          copy.place, trail);
    } else {
      copies_.note(*copy.to_region, trail, copy.place);
    }
  }

 private:
  bool are_unset(const Region& region, Address first, Span span) const {
    return unset_.are_unset(region, first, span) ||
           (copies_.is_target(region) && unset_.are_unset_copy(region, first, span));
  }

  __attribute__((noinline)) void check_host_read(const HostAccess& access) {
    const Region& region = access.region;
    if (are_unset(region, region.usable.first, access.span))
      host_reads_.reads_unset(access.span, 0, trail_from(region, access.span.first), access.place,
                              element_at(region, access.span));
  }

  // Bytes that are set follow soon after a struct's unset member.
  Trail trail_from(const Region& region, Address unset) const {
    Trail trail = copies_.trail_of(region, unset);
    const Span after{unset / 4 * 4, 32};
    trail.may_be_member =
        region.usable.holds(after.first, after.bytes) && !hold_halves_of_pattern(after);
    return trail;
  }

  std::optional<Address> first_unset(const Region& region, Span span) const {
    const Address end = span.first + span.bytes;
    if (span.bytes < 4 && are_unset(region, region.usable.first, span)) return span.first;
    for (Address at = span.first; (at = UnsetBytes::next_candidate({at, end - at})) < end;
         at += 4) {
      if (are_unset(region, region.usable.first, {at, 4})) return at;
    }
    return {};
  }

  void report(const Worker& worker, const Undefined& value, ThreadAt user) {
    if (faults_.count_again({value.region != nullptr ? "unset-memory" : "masks", value.who.place}))
      return;
    const Launch& launch = *worker.launch;
    const std::string where = in_kernel(launch, worker.block->number);
    if (value.region != nullptr)
      return report_unset(
          faults_, where,
          thread_does(launch, value.who, "reads " + element_at(*value.region, value.span)),
          value.who.place, copies_.trail_of(*value.region, value.span.first));
    faults_.note({"masks", value.who.place}, [&]() -> Fault {
      return {"wrong mask" + where,
              {thread_does(launch, value.who,
                           "takes a value from lane " + std::to_string(value.absent_lane) +
                               ", which does not take part"),
               thread_does(launch, user, "stores a result that depends on that value")},
              "A value from a lane that does not take part is undefined. Let every lane of the "
              "warp make the call: no lane should return early, or be left out of the mask. Give "
              "lanes without data a neutral value, such as 0 for a sum."};
    });
  }

  void note_store(const Worker& worker, const WarpAccess& access) {
    for (int source = 1; source < access.op->source_count; ++source) {
      const Lanes copied = warps_->empty() ? 0 : note_unset_copies(worker, access, source);
      unset_.note_store(access, source, access.lanes & ~copied);
    }
  }

  // Returns the lanes that store unset bytes as they have loaded them.
  Lanes note_unset_copies(const Worker& worker, const WarpAccess& access, int source) {
    const UndefinedValues& values = (*warps_)[worker.warp->number];
    const char* held = access.registers + access.op->sources[source].offset;
    const std::size_t each = access.op->bytes / (access.op->source_count - 1);
    Lanes copied = 0;
    for (const int lane : EachLane{access.lanes & values.lanes_in(held)}) {
      const Undefined& value = *values.find(held, lane);
      if (value.region == nullptr || value.is_computed || value.may_be_padding) continue;
      const ThreadAt who = worker.thread_at(*access.op, lane);
      // Single bytes keep the pattern only if they keep their places in it.
      const Address target = access.address_of_lane(lane) + (source - 1) * each;
      if (access.region->belongs_to_harness || (each < 4 && (target - value.span.first) % 8 != 0)) {
        report(worker, value, who);
        continue;
      }
      if (access.region->space != Space::shared) faults_.doubt();
      if (copied == 0)
        copies_.note(*access.region, copies_.trail_of(*value.region, value.span.first), who.place);
      copied |= lane_bits[lane];
    }
    return copied;
  }

  void check_loads(Worker& worker, const WarpAccess& access) {
    const Op& op = *access.op;
    const Region& region = *access.region;
    const std::size_t each = op.bytes / op.result_count;
    const bool is_known_fault =
        faults_.count_of({"unset-memory", place_of(op, *worker.path.frame)}) >= most_followed;
    for (const int lane : EachLane{access.lanes}) {
      const Address held = address_of(access.bytes_of(lane));
      for (int i = 0; i < op.result_count; ++i) {
        if (!are_unset(region, access.first, {held + i * each, each})) continue;
        Undefined value{
            worker.thread_at(op, lane), &region, {access.address_of_lane(lane) + i * each, each}};
        value.may_be_padding = !are_unset(region, access.first, {held, op.bytes}) ||
                               (!copies_.is_target(region) &&
                                !UnsetBytes::is_word_untouched(region, access.first, held));
        if (op.access == AccessKind::atomic_update || is_known_fault) {
          report(worker, value, value.who);
        } else {
          (*warps_)[worker.warp->number].set(access.registers + op.results[i].offset, lane, &value);
          worker.warp->add_follower(*this);
        }
      }
    }
  }

  using Warps = std::map<int, UndefinedValues>;  // by their numbers
  struct BlockState {
    Warps warps;
    PendingCopies pending;
    Span shared;
  };

  FaultLog& faults_;
  Regions& regions_;
  UnsetBytes unset_;
  UnsetCopies copies_;
  HostReads host_reads_;
  std::deque<BlockState> blocks_;  // by slot
  Warps* warps_ = nullptr;         // of the running block
  PendingCopies* pending_ = nullptr;
};

}  // namespace

Tool* new_memory_check(FaultLog& faults, Regions& regions) {
  return new MemoryCheck(faults, regions);
}

}  // namespace emulator
