// Shuffles, votes and the other functions in which the lanes of a warp meet. Lanes meet if they
// call the same function with the same mask, even from different lines.
#include <algorithm>

#include "instructions/lanewise.hpp"
#include "worker.hpp"

namespace emulator {
namespace {

Source<u32> masks_of(const Path& path) {
  return {path.frame->registers, path.last_op().sources[0]};
}
Lanes mask_of(const Path& path) { return masks_of(path)[first_lane(path.lanes)]; }

bool belong_together(const Path& a, const Path& b) {
  return a.last_op().value == b.last_op().value && mask_of(a) == mask_of(b);
}

u64 brought(const Meeting& meeting, int lane, int source) {
  return get_lane(meeting.frames[lane]->registers, meeting.ops[lane]->sources[source], lane);
}

// What a lane gets. A shuffle and match.all also give a predicate.
struct Answer {
  u32 value;
  bool flag = false;
};

// A warp is cut into segments. A lane whose source lies beyond its segment keeps its own value.
// This notes the lane's source, and returns false in that case.
MYTOY_INLINE bool choose_source(Meeting& meeting, int lane, u32 distance, u32 control) {
  const auto operand = static_cast<int>(distance % warp_size);
  const auto segment = static_cast<int>(control >> 8 & 31);
  const int bound = (lane & segment) | (static_cast<int>(control & 31) & ~segment);
  const int source = meeting.function == WarpFunction::shuffle_up     ? lane - operand
                     : meeting.function == WarpFunction::shuffle_down ? lane + operand
                     : meeting.function == WarpFunction::shuffle_xor
                         ? lane ^ operand
                         : (lane & segment) | (operand & ~segment);
  const bool is_valid =
      meeting.function == WarpFunction::shuffle_up ? source >= bound : source <= bound;
  meeting.segment_masks[lane] = control >> 8;
  meeting.source_lanes[lane] = is_valid ? source : lane;
  return is_valid;
}

Answer shuffle(Meeting& meeting, const PerLane<u64>& values, int lane) {
  const bool is_valid = choose_source(meeting, lane, static_cast<u32>(brought(meeting, lane, 2)),
                                      static_cast<u32>(brought(meeting, lane, 3)));
  return {static_cast<u32>(values[meeting.source_lanes[lane]]), is_valid};
}

// The usual case, which is much quicker: all 32 lanes are in one path, with registers of 4 bytes.
bool is_whole_warp_shuffle(const Path& path) {
  const Op& op = path.last_op();
  return path.lanes == all_lanes && is_shuffle(static_cast<WarpFunction>(op.value)) &&
         op.sources[1].width == 4 && op.sources[2].width == 4 && op.sources[3].width == 4 &&
         op.results[0].width == 4 && (op.result_count == 1 || op.results[1].width == 0);
}

void shuffle_whole_warp(Meeting& meeting, const Op& op, char* registers) {
  const Source<u32> values(registers, op.sources[1]), distances(registers, op.sources[2]),
      controls(registers, op.sources[3]);
  Lanes valid = 0;
  PerLane<u32> answers;
  for (int lane = 0; lane < warp_size; ++lane) {
    valid |= choose_source(meeting, lane, distances[lane], controls[lane]) ? lane_bits[lane] : 0;
    answers[lane] = values[meeting.source_lanes[lane]];
  }
  copy_lanes(registers + op.results[0].offset, answers);
  if (op.result_count > 1) write_predicate(registers + op.results[1].offset, valid, all_lanes);
}

u32 combine(WarpFunction function, u32 a, u32 b) {
  switch (function) {
    case WarpFunction::add:
      return a + b;
    case WarpFunction::and_bits:
      return a & b;
    case WarpFunction::or_bits:
      return a | b;
    case WarpFunction::xor_bits:
      return a ^ b;
    case WarpFunction::least_unsigned:
      return std::min(a, b);
    case WarpFunction::most_unsigned:
      return std::max(a, b);
    case WarpFunction::least_signed:
      return std::min(static_cast<s32>(a), static_cast<s32>(b));
    default:
      return std::max(static_cast<s32>(a), static_cast<s32>(b));
  }
}

Lanes lanes_with(u64 sought, const PerLane<u64>& values, Lanes lanes) {
  Lanes equal = 0;
  for (int lane = 0; lane < warp_size; ++lane)
    equal |= values[lane] == sought ? lane_bits[lane] : 0;
  return equal & lanes;
}

// For the functions that give all lanes the same answer.
Answer common_answer(const Meeting& meeting, const PerLane<u64>& values) {
  const Lanes lanes = meeting.lanes;
  const u64 first = values[first_lane(lanes)];
  const bool are_equal = lanes_with(first, values, lanes) == lanes;
  switch (meeting.function) {
    case WarpFunction::vote_all:
      return {are_equal && first != 0};
    case WarpFunction::vote_any:
      return {!are_equal || first != 0};
    case WarpFunction::vote_same:
      return {are_equal};
    case WarpFunction::ballot:
      return {lanes_with(1, values, lanes)};
    case WarpFunction::elect:
      return {static_cast<u32>(first_lane(lanes))};
    case WarpFunction::match_all:
      return {are_equal ? lanes : 0, are_equal};
    default:
      auto total = static_cast<u32>(first);
      for (const int lane : EachLane{lanes & (lanes - 1)})
        total = combine(meeting.function, total, static_cast<u32>(values[lane]));
      return {total};
  }
}

void exchange_values(Meeting& meeting) {
  PerLane<u64> values{};
  for (const int lane : EachLane{meeting.lanes}) values[lane] = brought(meeting, lane, 1);
  const bool is_match = meeting.function == WarpFunction::match_any;
  Answer answer =
      is_shuffle(meeting.function) || is_match ? Answer{} : common_answer(meeting, values);
  for (const int lane : EachLane{meeting.lanes}) {
    if (is_shuffle(meeting.function)) answer = shuffle(meeting, values, lane);
    if (is_match) answer = {lanes_with(values[lane], values, meeting.lanes)};
    if (meeting.function == WarpFunction::elect) answer.flag = lane == first_lane(meeting.lanes);
    const Op& op = *meeting.ops[lane];
    set_lane(meeting.frames[lane]->registers, op.results[0], lane, answer.value);
    if (op.result_count > 1)
      set_lane(meeting.frames[lane]->registers, op.results[1], lane, answer.flag);
  }
}

// Returns false if some lanes that the path's mask names have yet to come.
bool try_meeting(Worker& worker, const Path first) {
  Warp& warp = *worker.warp;
  std::vector<Path>& waiting = warp.in_warp_function;
  Lanes present = 0;
  for (const Path& path : waiting) present |= belong_together(path, first) ? path.lanes : 0;
  if ((mask_of(first) & warp.alive & ~present) != 0) return false;

  Meeting meeting;
  meeting.function = static_cast<WarpFunction>(first.last_op().value);
  meeting.mask = mask_of(first);
  meeting.lanes = present;
  meeting.ops.fill(&first.last_op());
  meeting.frames.fill(first.frame);
  const auto goes_on = [&](const Path& path) {
    if ((path.lanes & present) == 0) return false;
    for (const int lane : EachLane{path.lanes & ~first.lanes}) {
      meeting.ops[lane] = &path.last_op();
      meeting.frames[lane] = path.frame;
    }
    make_ready(warp, path);
    return true;
  };
  waiting.erase(std::remove_if(waiting.begin(), waiting.end(), goes_on), waiting.end());
  if (is_whole_warp_shuffle(first)) {
    shuffle_whole_warp(meeting, first.last_op(), first.frame->registers);
  } else if (meeting.function != WarpFunction::sync) {
    exchange_values(meeting);
  }
  worker.tell_tools(&Tool::lanes_meet, meeting);
  return true;
}

ThreadAt waiting_at(const Warp& warp, const Path& path, Lanes lanes) {
  return {warp.thread(first_lane(lanes)), place_of(path.last_op(), *path.frame)};
}

Stop absent_lane_in(const Warp& warp) {
  const Path& first = warp.in_warp_function.front();
  Stop stop{Stop::mask_names_absent_lane, waiting_at(warp, first, first.lanes), &first.last_op()};
  stop.mask = mask_of(first);
  for (const Path& other : warp.at_barrier) {
    if ((other.lanes & stop.mask) != 0)
      stop.absent = waiting_at(warp, other, other.lanes & stop.mask);
  }
  for (const Path& other : warp.in_warp_function) {
    if ((other.lanes & stop.mask) == 0 || belong_together(other, first)) continue;
    stop.absent = waiting_at(warp, other, other.lanes & stop.mask);
    stop.mask_of_absent = mask_of(other);
  }
  return stop;
}

}  // namespace

void join_meeting(Worker& worker, const Op& op, Lanes lanes) {
  worker.path.lanes &= ~lanes;
  // The lanes of one path may give different masks.
  while (lanes != 0) {
    Path alike{&op + 1, worker.path.frame, lanes};
    const Lanes mask = mask_of(alike);
    const Source<u32> masks = masks_of(alike);
    for (int lane = 0; lane < warp_size; ++lane)
      alike.lanes &= masks[lane] == mask ? all_lanes : ~lane_bits[lane];
    if ((alike.lanes & ~mask) != 0) {
      Stop stop = worker.stop_at(Stop::mask_omits_own_lane, op, alike.lanes & ~mask);
      stop.mask = mask;
      throw stop;
    }
    worker.warp->in_warp_function.push_back(alike);
    lanes &= ~alike.lanes;
  }
  hold_meetings(worker);
}

void hold_meetings(Worker& worker) {
  const std::vector<Path>& waiting = worker.warp->in_warp_function;
  for (std::size_t i = 0; i < waiting.size();) i = try_meeting(worker, waiting[i]) ? 0 : i + 1;
}

Stop why_stuck(const Block& block) {
  for (const Warp& warp : block.warps) {
    if (!warp.in_warp_function.empty()) return absent_lane_in(warp);
  }
  const auto warp = std::find_if(block.warps.begin(), block.warps.end(),
                                 [](const Warp& one) { return one.alive != 0; });
  MYTOY_ASSERT(warp != block.warps.end() && !warp->at_barrier.empty());
  const Path& path = warp->at_barrier.front();
  return {Stop::barrier_never_fills, waiting_at(*warp, path, path.lanes), &path.last_op()};
}

}  // namespace emulator
