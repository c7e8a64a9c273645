#include "recorder.hpp"

#include <cmath>

#include "emulator/execute/instructions/accesses.hpp"

namespace emulator {
namespace {

// A trace of this length stays in the host's own cache.
constexpr std::size_t longest_trace = 8192;  // events and parts of lines

// The numerator of a division, or the operand of a root, is the first source.
bool takes_slow_path(const Op& op, const char* registers, Lanes lanes) {
  const auto unusual_lanes = [](auto values) {
    Lanes unusual = 0;
    for (int lane = 0; lane < warp_size; ++lane)
      unusual |= std::isnormal(values[lane]) ? 0 : lane_bits[lane];
    return unusual;
  };
  return (lanes &
          (op.sources[0].width == 8 ? unusual_lanes(Source<double>(registers, op.sources[0]))
                                    : unusual_lanes(Source<float>(registers, op.sources[0])))) != 0;
}

}  // namespace

const std::vector<Step>& StepTables::of(const Code& code) {
  const std::lock_guard guard(turn_);
  std::vector<Step>& steps = tables_[&code];
  if (steps.empty()) steps = steps_of(code, card_);
  return steps;
}

// An event comes after its request, so that the two are in one trace.
MYTOY_INLINE void Recorder::add(TraceEvent event) {
  trace_.events.emplace_back() = event;  // push_back would copy it through the stack, and stall
  if (trace_.events.size() + trace_.parts.size() >= longest_trace) hand_in_(trace_);
}

void Recorder::block_enters(Worker& worker, bool is_new) {
  const auto slot = static_cast<u32>(worker.block->slot);
  if (last_accesses_.size() <= slot) last_accesses_.resize(slot + 1);
  if (is_new) std::fill_n(last_accesses_[slot].begin(), worker.block->warps.size(), LastAccess());
  add({slot, is_new ? TraceEvent::block_starts : TraceEvent::block_resumes});
  for (Warp& warp : worker.block->warps) warp.add_follower(*this);
  warp_ = nullptr;
  code_ = nullptr;
}

void Recorder::enter(const Code& code) {
  const Step*& steps = known_steps_[code_ = &code];
  if (steps == nullptr) steps = tables_.of(code).data();
  steps_ = steps;
  trace_.functions.push_back(&code);
  add({static_cast<u32>(trace_.functions.size() - 1), TraceEvent::function_runs});
}

bool Recorder::is_unusual(const Step& step, const Worker& worker, const Op& op, Lanes lanes) {
  const char* registers = worker.path.frame->registers;
  if (step.kind == Step::may_be_slow) return takes_slow_path(op, registers, lanes);
  // The assembler may have found registers for an array that the PTX has in local memory.
  if (lanes == 0 || worker.launch->kernel->frame_bytes_of(*code_) == 0) return false;
  alignas(32) PerLane<Address> addresses;
  find_addresses(op, registers, addresses);
  Offsets offsets;
  for (int lane = 0; lane < warp_size; ++lane)
    offsets[lane] = (addresses[lane] - start_in_slot(0)) % slot_bytes;
  add_local_request(trace_, offsets, lanes);
  return true;
}

void Recorder::executes(Worker& worker, const Op& op, Lanes lanes) {
  if (&worker.path.frame->code != code_) enter(worker.path.frame->code);
  if (worker.warp != warp_)
    add({static_cast<u32>((warp_ = worker.warp)->number), TraceEvent::warp_runs});
  const u32 number = number_of(op);
  const Step& step = steps_[number];
  const bool may_be_unusual = step.kind == Step::may_be_slow || step.kind == Step::local_access;
  add({number, TraceEvent::executes, static_cast<std::uint8_t>(count_of(lanes)),
       lanes == worker.path.lanes, may_be_unusual && is_unusual(step, worker, op, lanes)});
}

// None for an access by the device's library, such as printf. That is no Op of the function.
const Step* Recorder::step_of(const Op& op) const {
  const std::size_t number = (address_of(&op) - address_of(code_->ops.data())) / sizeof(Op);
  return number < code_->ops.size() ? &steps_[number] : nullptr;
}

void Recorder::accesses(Worker& worker, const WarpAccess& access) {
  has_seen_managed_memory |= access.region->space == Space::managed;
  const Step* step = step_of(*access.op);
  if (step == nullptr) return;
  const LastAccess own{access.op, access.address_of_lane(first_lane(access.lanes))};
  const bool is_repeated =
      std::exchange(last_accesses_[worker.block->slot][warp_->number], own) == own;
  if (step->kind == Step::poll ? is_repeated : step->cost.slots == 0) return;
  add_request(trace_, counter_, access, *step);
  add({number_of(*access.op), TraceEvent::accesses});
}

void Recorder::atomics_done(Worker& /*worker*/, const WarpAccess& access, Lanes stored) {
  const Step* step = step_of(*access.op);
  if (step == nullptr || access.region->space == Space::shared ||
      !(access.op->purpose.is_awaited || step->is_retried))
    return;
  add_turns(trace_, access, stored);
  add({number_of(*access.op), TraceEvent::takes_turns});
}

void Recorder::barrier_opens(Worker& worker) {
  u32 alive = 0;
  for (const Warp& warp : worker.block->warps) alive |= warp.alive != 0 ? 1U << warp.number : 0;
  add({alive, TraceEvent::barrier_opens});
}

}  // namespace emulator
