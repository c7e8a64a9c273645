#include "undefined_values.hpp"

#include "emulator/execute/instructions/lanewise.hpp"

namespace emulator {

const Undefined* UndefinedValues::find(const char* place, int lane) const {
  const auto found = registers_.find(place);
  return found != registers_.end() && has_lane(found->second.lanes, lane) ? &found->second.of[lane]
                                                                          : nullptr;
}

Lanes UndefinedValues::lanes_in(const char* place) const {
  const auto found = registers_.find(place);
  return found == registers_.end() ? 0 : found->second.lanes;
}

void UndefinedValues::set(const char* place, int lane, const Undefined* value) {
  if (value != nullptr) {
    Values& values = registers_[place];
    values.lanes |= lane_bits[lane];
    values.of[lane] = *value;
  } else if (const auto found = registers_.find(place);
             found != registers_.end() && (found->second.lanes &= ~lane_bits[lane]) == 0) {
    registers_.erase(found);
  }
}

// A choice is defined if it takes a defined value, or if both sides are defined and equal.
const Undefined* UndefinedValues::in_result(const Op& op, const char* registers, int lane) const {
  const auto source = [&](int number) { return find(registers + op.sources[number].offset, lane); };
  const auto bits = [&](int number) { return get_lane(registers, op.sources[number], lane); };
  if (op.kind == Op::select && source(2) == nullptr) return source(bits(2) != 0 ? 0 : 1);
  if (op.kind == Op::select && source(0) == nullptr && source(1) == nullptr && bits(0) == bits(1))
    return nullptr;
  for (int i = 0; i < std::min(op.source_count, op.own_lane_sources) && op.kind != Op::memory;
       ++i) {
    if (source(i) != nullptr) return source(i);
  }
  return nullptr;
}

void UndefinedValues::follow(const Worker& worker, const Op& op, Lanes lanes,
                             const Reporter& report) {
  const char* registers = worker.path.frame->registers;
  const auto use = [&](u32 offset, Lanes users, bool is_stored) {
    for (const int lane : EachLane{users & lanes_in(registers + offset)}) {
      const Undefined& value = *find(registers + offset, lane);
      // The pattern cannot be followed through local memory, such as the arguments of a printf.
      const bool is_copy = is_stored && !value.is_computed && op.result_count == 0 &&
                           (value.may_be_padding || op.window != local_window);
      const bool counts =
          value.region != nullptr ? !is_copy : is_stored && op.window != local_window;
      if (counts) report(value, worker.thread_at(op, lane));
    }
  };
  use(op.guard, worker.path.lanes, false);
  for (int i = 0; i < op.source_count && op.kind == Op::memory; ++i)
    use(op.sources[i].offset, lanes, i > 0);
  if (op.kind == Op::warp_function) return;

  Lanes involved = 0;
  for (int i = 0; i < op.source_count; ++i) involved |= lanes_in(registers + op.sources[i].offset);
  for (int i = 0; i < op.result_count; ++i) {
    const char* result = registers + op.results[i].offset;
    for (const int lane : EachLane{lanes & (involved | lanes_in(result))}) {
      set(result, lane, in_result(op, registers, lane));
      if (op.kind == Op::compute && find(result, lane) != nullptr)
        registers_[result].of[lane].is_computed = true;
    }
  }
}

// A library's own shuffles are trusted.
void UndefinedValues::follow(const Worker& worker, const Meeting& meeting) {
  const auto brought = [&](int lane) {
    return find(meeting.frames[lane]->registers + meeting.ops[lane]->sources[1].offset, lane);
  };
  PerLane<std::optional<Undefined>> results;
  for (const int lane : EachLane{meeting.lanes}) {
    const int source = is_shuffle(meeting.function) ? meeting.source_lanes[lane] : lane;
    const Op& op = *meeting.ops[lane];
    if (has_lane(meeting.lanes, source)) {
      if (const Undefined* value = brought(source)) results[lane] = *value;
    } else if (!op.is_in_library) {
      results[lane] = Undefined{
          {worker.warp->thread(lane), place_of(op, *meeting.frames[lane])}, nullptr, {}, source};
    }
  }
  for (const int lane : EachLane{meeting.lanes}) {
    const std::optional<Undefined>& result = results[lane];
    set(meeting.frames[lane]->registers + meeting.ops[lane]->results[0].offset, lane,
        result ? &*result : nullptr);
  }
}

}  // namespace emulator
