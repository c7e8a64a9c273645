#include "requests.hpp"

#include <algorithm>

namespace emulator {
namespace {

constexpr int banks = 32;
constexpr int bank_bytes = 4;

// The offsets of some lanes, in order and without repeats.
class DistinctOffsets {
 public:
  DistinctOffsets(const Offsets& offsets, unsigned lanes) {
    for (; lanes != 0; lanes &= lanes - 1) sorted_[size_++] = offsets[__builtin_ctz(lanes)];
    std::uint32_t* const first = sorted_.data();
    if (!std::is_sorted(first, first + size_)) std::sort(first, first + size_);
    size_ = static_cast<int>(std::unique(first, first + size_) - first);
  }

  int size() const { return size_; }

  // Visits the number of each aligned piece of this size in which one lies.
  template <typename Visit>
  void for_each_piece(unsigned bytes, const Visit& visit) const {
    for (int i = 0; i < size_; ++i) {
      if (i == 0 || sorted_[i] / bytes != sorted_[i - 1] / bytes) visit(sorted_[i] / bytes);
    }
  }

 private:
  Offsets sorted_;
  int size_ = 0;
};

Count pieces_for(Count bytes, int piece) { return (bytes + piece - 1) / piece; }

// Whether each lane has the address of the lane whose number differs from its own by this bit.
bool are_paired(const Offsets& offsets, unsigned lanes, int bit) {
  for (int lane = 0; lane < 32; ++lane) {
    if ((lanes >> lane & lanes >> (lane ^ bit) & 1) != 0 && offsets[lane] != offsets[lane ^ bit])
      return false;
  }
  return true;
}

Traffic count_sectors(const Offsets& offsets, unsigned lanes, int bytes) {
  const DistinctOffsets distinct(offsets, lanes);
  Count sectors = 0;
  distinct.for_each_piece(sector_bytes, [&](unsigned) { ++sectors; });
  const Count used = Count{distinct.size()} * bytes;
  return {1, sectors, pieces_for(used, sector_bytes), used, sectors};
}

Traffic count_wavefronts(const Offsets& offsets, unsigned lanes, int bytes, bool is_load) {
  const int together = lanes_together(offsets, lanes, bytes, is_load);
  Traffic cost{1};
  for (int first = 0; first < 32; first += together) {
    const DistinctOffsets distinct(offsets, lanes & (~0U >> (32 - together) << first));
    std::array<std::uint8_t, banks> words{};
    Count most = 0;
    // A wide access starts at a multiple of its width, so its first bank stands for the others.
    distinct.for_each_piece(
        bank_bytes, [&](unsigned word) { most = std::max<Count>(most, ++words[word % banks]); });
    cost.transfers += most;
    cost.needed += most > 0;
    cost.bytes += Count{distinct.size()} * bytes;
    cost.worst = std::max(cost.worst, most);
  }
  return cost;
}

}  // namespace

int distinct_addresses(const Offsets& offsets, unsigned lanes) {
  return DistinctOffsets(offsets, lanes).size();
}

// Accesses of 8 bytes go by half warps, and those of 16 by quarters. Twice as many lanes go
// together if they load in pairs.
int lanes_together(const Offsets& offsets, unsigned lanes, int bytes, bool is_load) {
  if (bytes <= bank_bytes) return 32;
  const bool in_pairs = is_load && (are_paired(offsets, lanes, 1) || are_paired(offsets, lanes, 2));
  return banks * bank_bytes / bytes * (in_pairs ? 2 : 1);
}

Traffic RequestCounter::remembered(const Offsets& offsets, unsigned lanes, int bytes, Kind kind) {
  const unsigned period = kind == global_access ? sector_bytes : std::max(bytes, bank_bytes);
  const std::uint32_t start = offsets[__builtin_ctz(lanes)] & -period;
  Offsets moved;
  for (int lane = 0; lane < 32; ++lane) moved[lane] = offsets[lane] - start;
  for (unsigned idle = ~lanes; idle != 0; idle &= idle - 1) moved[__builtin_ctz(idle)] = 0;
  const std::uint32_t mixed = moved[0] + 3 * moved[1] + 5 * moved[31] + lanes + bytes + kind;
  Known& one = known_[mixed * 2654435761U >> 24];
  if (one.lanes != lanes || one.bytes != bytes || one.kind != kind || one.offsets != moved)
    one = {moved, lanes, static_cast<std::uint8_t>(bytes), kind,
           kind == global_access ? count_sectors(offsets, lanes, bytes)
                                 : count_wavefronts(offsets, lanes, bytes, kind == shared_load)};
  return one.traffic;
}

Traffic RequestCounter::in_global(const Offsets& offsets, unsigned lanes, int bytes) {
  return remembered(offsets, lanes, bytes, global_access);
}

Traffic RequestCounter::in_shared(const Offsets& offsets, unsigned lanes, int bytes, bool is_load) {
  return remembered(offsets, lanes, bytes, is_load ? shared_load : shared_store);
}

}  // namespace emulator
