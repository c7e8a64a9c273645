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

Traffic count_sectors(const Offsets& offsets, unsigned lanes, int bytes, bool /*is_load*/) {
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

// Most requests are an earlier request, moved by a multiple of `period`, which changes no count. To
// look one up is much quicker than to count it.
template <Traffic (*count)(const Offsets&, unsigned, int, bool)>
Traffic remembered(const Offsets& offsets, unsigned lanes, int bytes, bool is_load,
                   unsigned period) {
  struct Known {
    Offsets offsets;
    unsigned lanes;
    int bytes_of_load;  // negative for a store
    Traffic traffic;
  };
  static std::array<Known, 256> known{};

  const std::uint32_t start = offsets[__builtin_ctz(lanes)] & -period;
  Offsets moved;
  for (int lane = 0; lane < 32; ++lane) moved[lane] = offsets[lane] - start;
  for (unsigned idle = ~lanes; idle != 0; idle &= idle - 1) moved[__builtin_ctz(idle)] = 0;
  const std::uint32_t mixed = moved[0] + 3 * moved[1] + 5 * moved[31] + lanes + bytes + is_load;
  Known& one = known[mixed * 2654435761U >> 24];
  const int bytes_of_load = is_load ? bytes : -bytes;
  if (one.lanes != lanes || one.bytes_of_load != bytes_of_load || one.offsets != moved)
    one = {moved, lanes, bytes_of_load, count(offsets, lanes, bytes, is_load)};
  return one.traffic;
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

Traffic global_request(const Offsets& offsets, unsigned lanes, int bytes) {
  return remembered<count_sectors>(offsets, lanes, bytes, true, sector_bytes);
}

Traffic shared_request(const Offsets& offsets, unsigned lanes, int bytes, bool is_load) {
  return remembered<count_wavefronts>(offsets, lanes, bytes, is_load, std::max(bytes, bank_bytes));
}

}  // namespace emulator
