// The tool that finds threads which wait at different barriers, or go around a barrier or a warp
// function. The executor itself stops a kernel only where no thread can go on.
#include <algorithm>

#include "../tools.hpp"
#include "emulator/execute/instructions/lanewise.hpp"
#include "emulator/report/words.hpp"
#include "statements.hpp"

namespace emulator {
namespace {

// The Op in the kernel's own code that has led here.
const Op& outermost(const Op& op, const Frame& frame) {
  return frame.caller == nullptr ? op : outermost(*frame.call, *frame.caller);
}

// In the kernel's own source, and not in a function that was inlined.
SourcePosition position_of(const Op& op, const Kernel& kernel) {
  const std::vector<ptx::Location>& locations = kernel.module->program().locations;
  if (!op.has_own_line) return {};
  const ptx::Location* location = &locations[op.instruction->location];
  while (location->caller >= 0) location = &locations[location->caller];
  return {location->line, location->column};
}

class BarrierCheck final : public Tool {
 public:
  explicit BarrierCheck(FaultLog& faults) : faults_(faults) {}

  std::unique_ptr<Tool> new_twin(const TwinSetting& setting) override {
    return std::make_unique<BarrierCheck>(setting.doubts);
  }

  void block_enters(Worker& worker, bool is_new) override {
    if (blocks_.size() <= static_cast<std::size_t>(worker.block->slot))
      blocks_.resize(worker.block->slot + 1);
    block_ = &blocks_[worker.block->slot];
    if (!is_new) return;
    block_->barrier = nullptr;
    block_->exits.clear();
  }

  void lanes_exit(Worker& worker, Lanes lanes) override {
    const Op* last = &worker.path.last_op();
    if (last->kind != Op::ret) return;
    if (last->guard == always_true.offset && last != worker.path.frame->code.ops.data()) --last;
    block_->exits.push_back({last, worker.warp->number, lanes});
  }

  // A barrier with a count of threads is meant for only some of them.
  void barrier_reached(Worker& worker, const Op& op, Lanes lanes) override {
    if (get_lane(worker.path.frame->registers, op.sources[1], first_lane(lanes)) != 0) return;
    const ThreadAt who = worker.thread_at(op, first_lane(lanes));
    if (block_->barrier == nullptr) {
      block_->barrier = &outermost(op, *worker.path.frame);
      block_->first = who;
    } else if (who.place != block_->first.place && op.has_own_line &&
               block_->barrier->has_own_line) {
      stop_at_barrier(worker, thread_does(*worker.launch, who, "waits here instead"));
    }
  }

  void barrier_opens(Worker& worker) override {
    const Op* barrier = std::exchange(block_->barrier, nullptr);
    for (const Exit& exit : block_->exits) {
      if (barrier == nullptr || !went_around(worker, *barrier, exit)) continue;
      const ThreadAt absent{exit.warp * warp_size + first_lane(exit.lanes)};
      stop_at_barrier(worker, thread_does(*worker.launch, absent,
                                          "skipped the barrier, and went on with the kernel"));
    }
  }

  void lanes_meet(Worker& worker, const Meeting& meeting) override {
    const int lane = first_lane(meeting.lanes);
    const Op& op = *meeting.ops[lane];
    const auto stop = [&](const std::string& problem) {
      const ThreadAt who{worker.warp->thread(lane), place_of(op, *meeting.frames[lane])};
      faults_.note({"masks", &op}, [&] {
        return wrong_mask(*worker.launch, worker.block->number, who, meeting.mask, problem);
      });
      throw Stop{Stop::reported};
    };
    if (is_shuffle(meeting.function) && !op.is_in_library) {
      const int width = warp_size - (static_cast<int>(meeting.segment_masks[lane] << 8) >> 8);
      if (width < 1 || width > warp_size || (width & (width - 1)) != 0)
        stop("with a width of " + std::to_string(width) + ", which must be 1, 2, 4, 8, 16 or 32");
    }
    if (meeting.mask == meeting.lanes || op.is_in_library) return;
    for (const Exit& exit : block_->exits) {
      if (exit.warp == worker.warp->number && (exit.lanes & meeting.mask) != 0 &&
          went_around(worker, outermost(op, *meeting.frames[lane]), exit))
        stop("which names lane " + std::to_string(first_lane(exit.lanes & meeting.mask)) +
             ". That lane skipped the call");
    }
  }

 private:
  struct Exit {
    const Op* last;  // that did something
    int warp;
    Lanes lanes;
  };
  struct BlockState {
    const Op* barrier = nullptr;  // at which threads wait
    ThreadAt first;
    std::vector<Exit> exits;
  };

  bool went_around(const Worker& worker, const Op& call, const Exit& exit) {
    const Kernel& kernel = *worker.launch->kernel;
    if (kernel.code->place == nullptr) return false;
    const Statements& statements =
        statements_.try_emplace(&kernel, line_of(kernel.code->place)).first->second;
    return statements.goes_past(position_of(call, kernel), position_of(*exit.last, kernel));
  }

  [[noreturn]] void stop_at_barrier(const Worker& worker, const Place& others) {
    faults_.note({"barriers", worker.launch->kernel}, [&]() -> Fault {
      return {
          "barrier that only some threads reach" + in_kernel(*worker.launch, worker.block->number),
          {thread_does(*worker.launch, block_->first, "waits here"), others},
          "Every thread of the block that has not returned must reach the same barrier. Move the "
          "barrier out of the if or the loop. If only the threads of one warp must wait for each "
          "other, use __syncwarp()."};
    });
    throw Stop{Stop::reported};
  }

  FaultLog& faults_;
  std::deque<BlockState> blocks_;  // by slot
  BlockState* block_ = nullptr;
  std::map<const Kernel*, Statements> statements_;
};

}  // namespace

Tool* new_barrier_check(FaultLog& faults) { return new BarrierCheck(faults); }

}  // namespace emulator
