#include "unset_bytes.hpp"

#include "emulator/execute/instructions/lanewise.hpp"

namespace emulator {
namespace {

// In the lanes of a register.
MYTOY_INLINE bool has_half_of_pattern(const char* values, std::size_t lane_bytes) {
  u32 found = 0;
  for (const char* part = values; part != values + lane_bytes * warp_size;
       part += sizeof(PerLane<u32>)) {
    for (int i = 0; i < warp_size; ++i)
      found |= u32{is_half_of_pattern(read_as<u32>(part + 4L * i))};
  }
  return found != 0;
}

}  // namespace

bool equal_pattern(const char* bytes, Span span) {
  for (std::size_t i = 0; i < span.bytes; ++i) {
    if (bytes[i] != static_cast<char>(unset_pattern_at(span.first + i))) return false;
  }
  return true;
}

bool hold_pattern(Span span) { return equal_pattern(pointer_to(span.first), span); }

bool hold_halves_of_pattern(Span span) {
  for (std::size_t at = 0; at + 4 <= span.bytes; at += 4) {
    if (!is_half_of_pattern(read_as<u32>(pointer_to(span.first + at)))) return false;
  }
  return true;
}

void UnsetBytes::forget(const Region& region) {
  forget(region.usable);
  copied_into_.erase(&region);
}

void UnsetBytes::note_store(const WarpAccess& access, int source, Lanes lanes) {
  const Op& op = *access.op;
  const std::size_t each = op.bytes / (op.source_count - 1);
  const char* values = access.registers + op.sources[source].offset;
  if (each >= 4 && !with_best_vectors<has_half_of_pattern>()(values, each)) return;
  // A load may take a part of a wide value.
  const std::size_t part = std::min<std::size_t>(each, 4);
  for (const int lane : EachLane{lanes}) {
    for (std::size_t at = 0; at < each; at += part) {
      const Span span{address_of(access.bytes_of(lane)) + (source - 1) * each + at, part};
      const char* value = values + std::size_t{op.sources[source].width} * lane + at;
      if (part == 4 ? is_half_of_pattern(read_as<u32>(value)) : equal_pattern(value, span))
        stored_.add(span);
    }
  }
}

void UnsetBytes::note_atomic(const WarpAccess& access) {
  for (const int lane : EachLane{may_be_unset(access) ? access.lanes : 0}) {
    const Span span{address_of(access.bytes_of(lane)), access.op->bytes};
    if (hold_pattern(span)) stored_.add(span);
  }
}

bool UnsetBytes::may_be_unset(const WarpAccess& access) {
  const Op& op = *access.op;
  const std::size_t each = op.bytes >> op.result_count / 2;
  bool found = false;
  for (int i = 0; i < op.result_count; ++i) {
    if (each >= 4 && !changes_memory(op.access)) {
      found |=
          with_best_vectors<has_half_of_pattern>()(access.registers + op.results[i].offset, each);
      continue;
    }
    for (const int lane : EachLane{access.lanes & ~access.repeats})
      found |= hold_pattern(
          {address_of(access.bytes_of(lane)) + i * each, std::min<std::size_t>(each, 2)});
  }
  return found;
}

bool UnsetBytes::are_unset_copy(const Region& region, Address first, Span span) const {
  const Span words{span.first / 4 * 4, std::max<std::size_t>(span.bytes, 4)};
  return Span{first, region.usable.bytes}.holds(words.first, words.bytes) &&
         hold_halves_of_pattern(words) && !stored_.has_any_of(span);
}

Address UnsetBytes::next_candidate(Span span) {
  constexpr std::size_t stride = 8 * sizeof(PerLane<u32>);
  const auto has_half = with_best_vectors<has_half_of_pattern>();
  Address at = (span.first + 3) / 4 * 4;
  while (span.holds(at, stride) && !has_half(pointer_to(at), stride / warp_size)) at += stride;
  while (span.holds(at, 4) && !hold_halves_of_pattern({at, 4})) at += 4;
  return span.holds(at, 4) ? at : span.first + span.bytes;
}

bool UnsetBytes::is_word_untouched(const Region& region, Address first, Address address) {
  const std::size_t start = (address - first) / 8 * 8;
  return hold_pattern({first + start, std::min<std::size_t>(8, region.usable.bytes - start)});
}

bool UnsetBytes::are_unset(const Region& region, Address first, Span span) const {
  const bool starts_unset = region.origin == Origin::allocated ||
                            region.origin == Origin::kernel_heap || region.space == Space::shared;
  if (!starts_unset || !hold_pattern(span) || stored_.has_any_of(span)) return false;
  // A part of a value that was stored whole, or what a copy or the host has written, may equal the
  // pattern by chance. Then the whole word must equal it.
  const bool is_copied_into = copied_into_.count(&region) > 0;
  const std::size_t word_bytes = region.usable.bytes - (span.first - first) / 8 * 8;
  if (region.is_on_device() && !is_copied_into)
    return span.bytes >= 4 || hold_pattern({span.first / 4 * 4, 4}) || word_bytes < 4;
  return word_bytes >= (is_copied_into ? 8 : 4) && is_word_untouched(region, first, span.first);
}

}  // namespace emulator
