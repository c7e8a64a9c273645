// Calls, returns, and the end of a thread.
#include <algorithm>

#include "worker.hpp"

namespace emulator {
namespace {

void copy_parts(const Frame& to, const std::vector<LocalPart>& targets, const Frame& from,
                const std::vector<LocalPart>& origins, Lanes lanes) {
  for (std::size_t i = 0; i < std::min(targets.size(), origins.size()); ++i) {
    for (const int lane : EachLane{lanes}) {
      std::memcpy(to.locals + lane * to.code.local_bytes + targets[i].offset,
                  from.locals + lane * from.code.local_bytes + origins[i].offset,
                  std::min(targets[i].bytes, origins[i].bytes));
    }
  }
}

void leave_frame(Worker& worker, Frame& frame, Lanes lanes) {
  MYTOY_ASSERT((lanes & ~frame.lanes) == 0);
  if ((frame.lanes &= ~lanes) == 0) worker.spare_frames[&frame.code].push_back(&frame);
}

void enter_function(Worker& worker, const Op& op, const Code& callee, Lanes lanes) {
  Frame& caller = *worker.path.frame;
  const std::size_t stack_bytes =
      caller.stack_bytes + worker.launch->kernel->frame_bytes_of(callee);
  if (caller.depth + 1 == slots_in_a_window || stack_bytes > worker.launch->stack_bytes) {
    Stop stop = worker.stop_at(Stop::stack_overflow, op, lanes);
    stop.calls = caller.depth + 1;
    stop.stack_bytes = stack_bytes;
    throw Stop(stop);
  }
  Frame& frame = new_frame(worker, callee, lanes);
  frame.caller = &caller;
  frame.call = &op;
  frame.place = place_of(op, caller);
  frame.depth = caller.depth + 1;
  frame.stack_bytes = stack_bytes;
  copy_parts(frame, callee.parameters, caller, caller.code.calls[op.value].arguments, lanes);
  worker.path.lanes &= ~lanes;
  make_ready(*worker.warp, {callee.ops.data(), &frame, lanes});
}

}  // namespace

Frame::Frame(const Code& code)
    : code(code),
      storage_((code.first_registers.size() + warp_size * code.local_bytes) / sizeof(CacheLine) +
               1) {
  registers = reinterpret_cast<char*>(storage_.data());
  locals = std::copy(code.first_registers.begin(), code.first_registers.end(), registers);
}

// A frame is used again as it is, because no Op writes to a constant.
Frame& new_frame(Worker& worker, const Code& code, Lanes lanes) {
  std::vector<Frame*>& spare = worker.spare_frames[&code];
  if (spare.empty())
    spare.push_back(worker.frames.emplace_back(std::make_unique<Frame>(code)).get());
  Frame& frame = *spare.back();
  spare.pop_back();
  frame.lanes = lanes;
  frame.serial = ++worker.calls;
  return frame;
}

void call_function(Worker& worker, const Op& op, Lanes lanes) {
  const Frame& caller = *worker.path.frame;
  if (const Code* callee = caller.code.calls[op.value].callee)
    return enter_function(worker, op, *callee, lanes);
  const auto targets = read_as<PerLane<Address>>(caller.registers + op.sources[0].offset);
  while (lanes != 0) {
    const Address target = targets[first_lane(lanes)];
    const Code* callee = worker.launch->kernel->module->function_at(target);
    if (callee == nullptr) throw worker.stop_at(Stop::no_function, op, lanes);
    Lanes alike = 0;
    for (const int lane : EachLane{lanes}) alike |= targets[lane] == target ? lane_bits[lane] : 0;
    enter_function(worker, op, *callee, alike);
    lanes &= ~alike;
  }
}

void return_from_function(Worker& worker, Lanes lanes) {
  Frame& frame = *worker.path.frame;
  if (frame.caller == nullptr) return exit_lanes(worker, lanes);
  copy_parts(*frame.caller, frame.caller->code.calls[frame.call->value].results, frame,
             frame.code.results, lanes);
  worker.path.lanes &= ~lanes;
  make_ready(*worker.warp, {frame.call + 1, frame.caller, lanes});
  leave_frame(worker, frame, lanes);
}

// Neither a warp function nor a barrier waits for a thread that has ended.
void exit_lanes(Worker& worker, Lanes lanes) {
  worker.tell_tools(&Tool::lanes_exit, lanes);
  for (Frame* frame = worker.path.frame; frame != nullptr; frame = frame->caller)
    leave_frame(worker, *frame, lanes);
  worker.path.lanes &= ~lanes;
  worker.warp->alive &= ~lanes;
  worker.block->alive -= count_of(lanes);
  worker.spin_watch.note_progress();
  hold_meetings(worker);
  open_full_barriers(worker);
}

}  // namespace emulator
