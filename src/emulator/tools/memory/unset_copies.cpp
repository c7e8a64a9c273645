#include "unset_copies.hpp"

#include <algorithm>

#include "unset_bytes.hpp"

namespace emulator {
namespace {

Trail longer(Trail trail, const CodePlace* copy) {
  constexpr std::size_t most_copies = 4;
  std::vector<const CodePlace*>& copies = trail.copies;
  if (copies.size() < most_copies && std::count(copies.begin(), copies.end(), copy) == 0)
    copies.push_back(copy);
  return trail;
}

// The read is from between two rows, or something has written just behind the first row.
bool ignores_pitch(const Region& region, Address address) {
  if (region.pitch < region.row_bytes + 4) return false;
  return static_cast<std::size_t>(region.usable.offset_of(address)) % region.pitch >=
             region.row_bytes ||
         !hold_pattern({region.usable.first + region.row_bytes, 4});
}

}  // namespace

Trail UnsetCopies::trail_of(const Region& region, Address address) const {
  const auto found = in_regions_.find(&region);
  return found != in_regions_.end() ? found->second
                                    : Trail{region, ignores_pitch(region, address), {}};
}

void UnsetCopies::note(const Region& target, Trail trail, const CodePlace* copy) {
  in_regions_.insert_or_assign(&target, longer(std::move(trail), copy));
}

void UnsetCopies::forget(Span span) {
  auto next = on_host_.upper_bound(span.first);
  while (next != on_host_.end() && next->first <= span.first + span.bytes)
    next = on_host_.erase(next);
}

void UnsetCopies::note(Span target, Address shift, Trail trail, const CodePlace* copy) {
  constexpr std::size_t most_targets = 1 << 12;
  if (const Target* known = target_at(target.first);
      known != nullptr && known->span.holds(target.first, target.bytes) &&
      (known->shift - shift) % 4 == 0 &&
      known->trail.source.usable.first == trail.source.usable.first)
    return;
  forget(target);
  regions_.watch(target);
  // A loop copies one element after another.
  if (const auto before = on_host_.find(target.first);
      before != on_host_.end() && (before->second.shift - shift) % 8 == 0) {
    target = {before->second.span.first, before->second.span.bytes + target.bytes};
    on_host_.erase(before);
  }
  if (on_host_.size() == most_targets) return;
  on_host_.emplace(target.first + target.bytes,
                   Target{target, shift, longer(std::move(trail), copy)});
}

const UnsetCopies::Target* UnsetCopies::target_at(Address address) const {
  const auto found = on_host_.upper_bound(address);
  return found != on_host_.end() && found->second.span.holds(address) ? &found->second : nullptr;
}

const UnsetCopies::Target* UnsetCopies::target_of(Span span) const {
  const Target* target = target_at(span.first);
  if (target == nullptr || !target->span.holds(span.first, span.bytes)) return nullptr;
  const Address word = span.first - (span.first + target->shift) % 4;
  const bool is_unset =
      target->span.holds(word, 4)
          ? hold_halves_of_pattern({word, std::max<std::size_t>(span.bytes, 4)})
          : equal_pattern(pointer_to(span.first), {span.first + target->shift, span.bytes});
  return is_unset ? target : nullptr;
}

void UnsetCopies::pass_on(Span from, Address to, const CodePlace* copy) {
  if (const Target* source = target_at(from.first))
    note({to, from.bytes}, source->shift + from.first - to, source->trail, copy);
}

void report_unset(FaultLog& faults, const std::string& where, const Place& reader,
                  const CodePlace* place, const Trail& trail) {
  faults.note({"unset-memory", place}, [&] {
    Fault fault{
        "read of memory that nothing wrote" + where,
        {reader},
        trail.ignores_pitch ? cure_for_pitch(trail.source)
        : trail.source.space == Space::shared
            ? "Shared memory starts with leftover values in every block. Some thread must write "
              "each element before the element is read. That includes the elements beyond the end "
              "of the input."
            : "New memory holds leftover values, not zeros. Fill the memory first, with a copy, "
              "cudaMemset or a kernel. That work must finish before the memory is read.",
        "races"};
    for (auto copy = trail.copies.rbegin(); copy != trail.copies.rend(); ++copy)
      fault.places.push_back(
          {line_of(*copy), "this line copied the value, which was unset already"});
    fault.places.push_back(birthplace_of(trail.source));
    return fault;
  });
}

}  // namespace emulator
