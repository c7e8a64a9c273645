#include "memory_requests.hpp"

#include <algorithm>

namespace emulator {
namespace {

constexpr double shared_cycles = 25;

MemoryRequest& new_request(Trace& trace, Span region, Space space) {
  MemoryRequest& request = trace.requests.emplace_back();
  request.region = region;
  request.space = space;
  request.first_part = static_cast<u32>(trace.parts.size());
  request.first_word = static_cast<u32>(trace.words.size());
  return request;
}

// Both add to the trace's last request. None of its lines so far is as high as `beyond`.
MYTOY_INLINE void add_part(Trace& trace, u64& beyond, u64 line, unsigned offset, int bytes) {
  MemoryRequest& request = trace.requests.back();
  const auto end = trace.parts.rbegin() + request.parts;
  auto known = line < beyond ? trace.parts.rbegin() : end;
  while (known != end && known->line != line) ++known;
  const bool is_new = known == end;
  LinePart& part = is_new ? trace.parts.emplace_back() : *known;
  request.parts += is_new ? 1 : 0;
  beyond = std::max(beyond, line + 1);
  part.line = line;
  part.sectors |= (2U << (offset + bytes - 1) / sector_bytes) - (1U << offset / sector_bytes);
  part.bytes += bytes;
}
void add_word(Trace& trace, u64 word) {
  trace.words.push_back(word);
  ++trace.requests.back().words;
}

// For each lane, how many lanes before it have its address.
PerLane<int> turns_of(const Offsets& offsets, Lanes lanes) {
  PerLane<int> turns{};
  for (const int other : EachLane{lanes}) {
    for (int lane = 0; lane < warp_size; ++lane)
      turns[lane] +=
          int{lane > other} & int{has_lane(lanes, lane)} & int{offsets[other] == offsets[lane]};
  }
  return turns;
}

bool is_one_run(const WarpAccess& access) {
  return (access.lanes & ~(access.neighbours | access.repeats)) ==
         lane_bits[first_lane(access.lanes)];
}

// L1 has the banks of shared memory.
double wavefronts_of(RequestCounter& counter, const Offsets& offsets, const WarpAccess& access) {
  const int bytes = access.op->bytes;
  return bytes <= 4 && is_one_run(access)
             ? 1
             : counter.in_shared(offsets, access.lanes, bytes, !changes_memory(access.op->access))
                   .transfers;
}

// Returns the cycles and the wavefronts.
std::pair<double, double> cost_in_shared(RequestCounter& counter, const Offsets& offsets,
                                         const WarpAccess& access, const Step& step) {
  const Op& op = *access.op;
  double wavefronts = 0;
  // The assembler merges loads only if it can tell that the first one is aligned.
  Offsets starts;
  u32 low_bits = 0;
  for (int lane = 0; step.merged_bytes > 0 && lane < warp_size; ++lane)
    low_bits |= starts[lane] = offsets[lane] - (op.value & (step.merged_bytes - 1));
  if (step.merged_bytes > 0 && (low_bits & (step.merged_bytes - 1)) == 0) {
    wavefronts = 1.0 * counter.in_shared(starts, access.lanes, step.merged_bytes, true).transfers *
                 op.bytes / step.merged_bytes;
  } else {
    wavefronts = wavefronts_of(counter, offsets, access);
  }
  if (op.access < AccessKind::atomic_update || step.adds_one || (step.is_uniform && !step.is_real))
    return {shared_cycles + 2 * wavefronts, wavefronts};

  // Lanes with one address take turns. For reals each turn is a loop around a compare and swap.
  const PerLane<int> turns = turns_of(offsets, access.lanes);
  const int again = *std::max_element(turns.begin(), turns.end());
  if (step.is_real) return {(again + 1) * 3 * shared_cycles, wavefronts + 3 + 11 * again};
  return {shared_cycles + 2 * (wavefronts + again), std::max<double>(wavefronts, again + 1)};
}

// L2 does the atomics of one turn a sector at a time. The assembler adds up a warp's integers
// first, if it can tell that they go to one address.
void add_atomics(Trace& trace, const Offsets& offsets, const WarpAccess& access, const Step& step) {
  const bool is_summed = step.is_uniform && !step.is_real &&
                         access.op->purpose.update != Update::swap &&
                         access.op->access != AccessKind::atomic_exchange;
  const Lanes lanes = is_summed ? lane_bits[first_lane(access.lanes)] : access.lanes;
  const PerLane<int> turns = turns_of(offsets, lanes);
  Offsets sectors_and_turns;
  for (int lane = 0; lane < warp_size; ++lane)
    sectors_and_turns[lane] = offsets[lane] / sector_bytes * warp_size + turns[lane];
  const PerLane<int> joins_others = turns_of(sectors_and_turns, lanes);
  for (const int lane : EachLane{lanes}) {
    if (joins_others[lane] == 0) add_word(trace, offsets[lane] / line_bytes);
  }
  trace.requests.back().is_chain = step.is_real && distinct_addresses(offsets, lanes) == 1;
}

}  // namespace

void add_request(Trace& trace, RequestCounter& counter, const WarpAccess& access,
                 const Step& step) {
  const Op& op = *access.op;
  const Space space = access.region->space;
  MemoryRequest& request = new_request(trace, access.region->usable, space);
  // Shared memory starts at a multiple of 16, and any other region at a multiple of a line.
  const u32 start = space == Space::shared ? 0 : access.first % line_bytes;
  Offsets offsets;
  for (int lane = 0; lane < warp_size; ++lane) offsets[lane] = start + access.offsets[lane];
  if (space == Space::shared) {
    std::tie(request.cycles, request.wavefronts) = cost_in_shared(counter, offsets, access, step);
    return;
  }

  // Each run of neighbouring lanes is taken in one piece for each line.
  u64 beyond = 0;
  for (const int lane : EachLane{access.lanes & ~access.neighbours & ~access.repeats}) {
    const int last =
        lane + __builtin_ctzll(~(u64{access.neighbours | access.repeats} >> lane >> 1));
    for (u64 at = start + access.offsets[lane], end = start + access.offsets[last] + op.bytes;
         at < end;) {
      const u64 bytes = std::min(end - at, line_bytes - at % line_bytes);
      add_part(trace, beyond, at / line_bytes, at % line_bytes, static_cast<int>(bytes));
      at += bytes;
    }
  }

  if (space == Space::constant) {
    // It gives one address to the warp at a time.
    request.wavefronts = step.is_uniform ? 0 : 2 * distinct_addresses(offsets, access.lanes);
  } else {
    request.wavefronts =
        std::max(wavefronts_of(counter, offsets, access), request.parts / lines_in_a_cycle);
  }
  if (op.access >= AccessKind::atomic_update) add_atomics(trace, offsets, access, step);
}

void add_local_request(Trace& trace, const Offsets& offsets, Lanes lanes) {
  new_request(trace, {}, Space::local);
  u64 beyond = 0;
  for (const int lane : EachLane{lanes}) add_part(trace, beyond, offsets[lane] / 4, lane * 4, 4);
}

void add_turns(Trace& trace, const WarpAccess& access, Lanes stored) {
  new_request(trace, access.region->usable, access.region->space);
  for (const int lane : EachLane{stored}) add_word(trace, access.address_of_lane(lane));
}

}  // namespace emulator
