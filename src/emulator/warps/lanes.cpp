// Shuffles, votes and the other calls in which the lanes of a warp meet.
#include <cmath>
#include <cstdio>
#include <cstring>

#include "grid.hpp"

namespace emulator {
namespace {

template <typename Visit>
void for_each_lane(unsigned lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(__builtin_ctz(lanes));
}

bool is_shuffle(WarpCall call) {
  return call >= WarpCall::shuffle && call <= WarpCall::shuffle_xor;
}

std::string mask_text(unsigned mask) {
  char text[16];
  std::snprintf(text, sizeof text, "0x%08x", mask);
  return text;
}

// `problem` ends the sentence "Thread 3 gives the mask 0x000000ff, ...".
void note_wrong_mask(int thread, const std::string& problem, const Place& other = {}) {
  const LaneCall& call = running.block->calls[thread];
  note_fault({"masks", call.code}, [&] {
    Fault fault{
        "wrong mask" + in_running_kernel(),
        {{line_of(call.code), thread_name(thread, running.launch->shape.block) +
                                  " gives the mask " + mask_text(call.mask) + ", " + problem}},
        "A mask must name exactly the lanes that make the call. Let every lane call, with the full "
        "mask and a neutral value, or get the mask from __ballot_sync before the branch."};
    if (!other.note.empty()) fault.places.push_back(other);
    return fault;
  });
}

std::string lane_named_in_vain(int lane) { return "which names lane " + std::to_string(lane); }

// Many right programs take a value from an absent lane and drop it. So the value is made
// recognisable, and is a fault only if it reaches memory.
void deliver_shuffle(int first, int lane, unsigned lanes, const std::uint64_t* values,
                     unsigned tainted) {
  Block& block = *running.block;
  LaneCall& call = block.calls[first + lane];
  const int source = call.source;
  const bool is_absent = (lanes >> source & 1) == 0;
  if (is_absent) {
    call.undefined = {call.code, first + lane, source, call.bytes, call.is_float};
  } else if ((tainted >> source & 1) != 0) {
    call.undefined = block.calls[first + source].undefined;
  }
  if (is_absent || (tainted >> source & 1) != 0)
    block.threads[first + lane].has_undefined_value = true;
  call.value = is_absent ? call.undefined.bits() : values[source];
}

void complete_meeting(int warp, unsigned lanes) {
  Block& block = *running.block;
  const int first = warp * 32;
  const int leader = first + __builtin_ctz(lanes);
  for_each_lane(
      block.furthest_ended == nullptr ? 0 : block.calls[leader].mask & ~lanes, [&](int lane) {
        if (first + lane >= static_cast<int>(block.threads.size()) ||
            block.threads[first + lane].statements <= block.threads[leader].statements)
          return;
        note_wrong_mask(leader, lane_named_in_vain(lane) + ". That lane went around the call");
        stop_kernel(cudaErrorLaunchFailure);
      });

  std::uint64_t values[32] = {};
  unsigned tainted = 0;
  for_each_lane(lanes, [&](int lane) {
    values[lane] = block.calls[first + lane].value;
    tainted |= (block.threads[first + lane].has_undefined_value ? 1U : 0U) << lane;
  });
  const auto lanes_with = [&](std::uint64_t sought) {
    unsigned equal = 0;
    for_each_lane(lanes, [&](int lane) { equal |= (values[lane] == sought ? 1U : 0U) << lane; });
    return equal;
  };
  const WarpCall kind = block.calls[leader].call;
  const unsigned yes = kind == WarpCall::vote ? lanes_with(1) : 0;
  if (kind == WarpCall::sync) tell(&Watcher::warp_synchronized, warp, lanes);
  for_each_lane(lanes, [&](int lane) {
    LaneCall& call = block.calls[first + lane];
    call.lanes = lanes;
    if (is_shuffle(kind)) deliver_shuffle(first, lane, lanes, values, tainted);
    if (kind == WarpCall::vote) call.value = yes;
    if (kind == WarpCall::match) call.value = lanes_with(call.value);
    if (kind == WarpCall::reduce) std::memcpy(call.all_values, values, sizeof values);
    block.ready.push(block.threads[first + lane]);
  });
  block.warps[warp].waiting &= ~lanes;
}

// Calls meet if they are of one kind and have one mask, even from different lines.
void try_meeting(int warp, int lane) {
  const Block& block = *running.block;
  const LaneCall* calls = &block.calls[std::size_t{32} * warp];
  const unsigned needed = calls[lane].mask & block.warps[warp].alive;
  if ((needed & ~block.warps[warp].waiting) != 0) return;
  bool all_agree = true;
  for_each_lane(needed, [&](int other) {
    all_agree =
        all_agree && calls[other].call == calls[lane].call && calls[other].mask == calls[lane].mask;
  });
  if (all_agree) complete_meeting(warp, needed);
}

LaneCall& prepare_call(WarpCall kind, unsigned mask, std::uint64_t value, const void* code) {
  LaneCall& call = running.block->calls[running.thread->number];
  call.call = kind;
  call.mask = mask;
  call.value = value;
  call.code = code;
  return call;
}

void meet(unsigned mask) {
  const Thread& thread = *running.thread;
  if ((mask >> thread.lane() & 1) == 0) {
    note_wrong_mask(thread.number,
                    "which leaves out its own lane, " + std::to_string(thread.lane()));
    stop_kernel(cudaErrorLaunchFailure);
  }
  running.block->warps[thread.warp()].waiting |= 1U << thread.lane();
  try_meeting(thread.warp(), thread.lane());
  wait_for_turn();
}

// A warp is cut into segments of `width` lanes. A lane whose source is beyond them keeps its value.
int source_lane(WarpCall call, int lane, int operand, int width) {
  const int first = lane & -width;
  operand &= 31;
  if (call == WarpCall::shuffle) return first + (operand & (width - 1));
  if (call == WarpCall::shuffle_up) return lane - operand >= first ? lane - operand : lane;
  const int source = call == WarpCall::shuffle_down ? lane + operand : lane ^ operand;
  return source < first + width ? source : lane;
}

}  // namespace

std::uint64_t UndefinedValue::bits() const {
  if (!checks_accesses()) return 0;
  return is_float ? unset_pattern : std::uint64_t{0x01F3A7C5} << (bytes == 8 ? 24 : 0);
}

// Arithmetic keeps a NaN's low bits. A sum of integers lies close to a multiple of the value.
bool UndefinedValue::seems_to_be_in(const char* address, std::size_t size) const {
  if (size != bytes) return false;
  std::uint64_t value = 0;
  std::memcpy(&value, address, size);
  if (is_float) {
    const bool is_nan =
        size == 4 ? std::isnan(from_bits<float>(value)) : std::isnan(from_bits<double>(value));
    return is_nan && ((value ^ bits()) & 0x3FFFFF) == 0;
  }
  const std::uint64_t margin = std::uint64_t{1} << 4 * size;
  const std::uint64_t times = (value + margin) / bits();
  return times >= 1 && times < 32 && (value + margin) % bits() < 2 * margin;
}

void release_lanes(int warp) {
  const unsigned& waiting = running.block->warps[warp].waiting;
  for_each_lane(waiting, [&](int lane) {
    if ((waiting >> lane & 1) != 0) try_meeting(warp, lane);
  });
}

// The lanes that wait at the same call count as active together.
void release_converging() {
  Block& block = *running.block;
  std::array<unsigned, 32> converging{};
  for (const Thread* thread = block.converging.front(); thread != nullptr; thread = thread->next)
    converging[thread->warp()] |= 1U << thread->lane();
  for (const Thread* thread = block.converging.front(); thread != nullptr; thread = thread->next) {
    LaneCall& call = block.calls[thread->number];
    call.lanes = 0;
    for_each_lane(converging[thread->warp()], [&](int lane) {
      call.lanes |= (block.calls[thread->warp() * 32 + lane].code == call.code ? 1U : 0U) << lane;
    });
  }
  block.ready.take_all(block.converging);
}

void report_stuck_warp() {
  const Block& block = *running.block;
  int warp = 0;
  while (block.warps[warp].waiting == 0) ++warp;
  const int thread = warp * 32 + __builtin_ctz(block.warps[warp].waiting);
  const LaneCall& call = block.calls[thread];
  for_each_lane(call.mask & block.warps[warp].alive, [&](int lane) {
    const LaneCall& other = block.calls[warp * 32 + lane];
    const bool in_warp_call = (block.warps[warp].waiting >> lane & 1) != 0;
    if (in_warp_call && other.call == call.call && other.mask == call.mask) return;
    note_wrong_mask(
        thread, lane_named_in_vain(lane),
        in_warp_call
            ? Place{line_of(other.code),
                    "that lane waits here, with the mask " + mask_text(other.mask)}
            : Place{line_in(block.barrier.file, block.barrier.line), "that lane waits here"});
  });
}

void sync_warp(unsigned mask) {
  prepare_call(WarpCall::sync, mask, 0, __builtin_return_address(0));
  meet(mask);
}

Match match(WarpCall kind, unsigned mask, std::uint64_t brought) {
  const LaneCall& call = prepare_call(kind, mask, brought, __builtin_return_address(0));
  meet(mask);
  return {call.lanes, static_cast<unsigned>(call.value)};
}

unsigned gather(unsigned mask, std::uint64_t brought, std::uint64_t (&values)[32]) {
  LaneCall& call = prepare_call(WarpCall::reduce, mask, brought, __builtin_return_address(0));
  call.all_values = values;
  meet(mask);
  return call.lanes;
}

std::uint64_t shuffle(WarpCall kind, unsigned mask, std::uint64_t value, int operand, int width,
                      std::size_t bytes, bool is_float) {
  LaneCall& call = prepare_call(kind, mask, value, __builtin_return_address(0));
  if (width < 1 || width > 32 || (width & (width - 1)) != 0) {
    note_wrong_mask(running.thread->number, "with a width of " + std::to_string(width) +
                                                ", which must be 1, 2, 4, 8, 16 or 32");
    stop_kernel(cudaErrorLaunchFailure);
  }
  call.source = source_lane(kind, running.thread->lane(), operand, width);
  call.bytes = bytes;
  call.is_float = is_float;
  meet(mask);
  return call.value;
}

unsigned active_lanes() {
  const LaneCall& call = prepare_call(WarpCall::sync, 0, 0, __builtin_return_address(0));
  running.block->converging.push(*running.thread);
  wait_for_turn();
  return call.lanes;
}

}  // namespace emulator
