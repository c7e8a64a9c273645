#include "host_reads.hpp"

#include <algorithm>

namespace emulator {
namespace {

// Enough for the members of a struct, or for a push_back.
constexpr int accesses_until_used = 24;

}  // namespace

void HostReads::reads_unset(Span span, Address shift, const Trail& trail, const CodePlace* place,
                            std::string object) {
  open_.push_back({{pointer_to(span.first), span.bytes},
                   span.first + shift,
                   trail,
                   place,
                   std::move(object),
                   accesses_until_used});
  regions_.watch_all(true);
}

void HostReads::follow(Span span, const Region* region, AccessKind kind) {
  look_at_last_store();
  const bool stores_value = changes_memory(kind) && span.bytes <= 16;
  if (stores_value && (region == nullptr || !region->is_on_device())) last_store_ = span;
  for (Read& read : open_) --read.accesses_left;
  while (!open_.empty() && open_.front().accesses_left < 0) close_oldest();
  regions_.watch_all(!open_.empty());
}

// A hook comes before its store, so the stored bytes can be seen only later.
void HostReads::look_at_last_store() {
  const Span store = std::exchange(last_store_, {});
  const auto has_size = [&](const Read& read) { return read.bytes.size() == store.bytes; };
  if (std::none_of(open_.begin(), open_.end(), has_size) || !is_mapped(store.first)) return;
  const Region* region = regions_.around(store.first);
  if (region != nullptr && region->is_freed()) return;
  const std::string_view stored(pointer_to(store.first), store.bytes);
  Read* copied = nullptr;
  for (Read& read : open_) {
    if (read.bytes == stored && (copied == nullptr || copied->is_copied)) copied = &read;
  }
  if (copied == nullptr) return;
  if (region != nullptr) {
    copies_.note(*region, copied->trail, copied->place);
  } else {
    copies_.note(store, copied->source - store.first, copied->trail, copied->place);
  }
  copied->is_copied = true;
}

void HostReads::close_oldest() {
  const Read& read = open_.front();
  // The standard library may keep a struct in registers for long, as while it sorts.
  if (!read.is_copied && (line_of(read.place).file != nullptr || !read.trail.may_be_member))
    report_unset(faults_, "", {line_of(read.place), "the host reads " + read.object}, read.place,
                 read.trail);
  open_.pop_front();
}

void HostReads::settle() {
  look_at_last_store();
  while (!open_.empty()) close_oldest();
  regions_.watch_all(false);
}

}  // namespace emulator
