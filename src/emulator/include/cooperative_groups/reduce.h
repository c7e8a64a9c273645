// Reduction over a tile or a coalesced group. Every member gets the result.
#pragma once

#include "scan.h"

namespace cooperative_groups {
namespace details {

template <typename T, typename Operator>
T reduce_lanes(const LaneGroup& group, T value, Operator combine, unsigned full_size) {
  const coalesced_group lanes = members(group);
  if (lanes.size() != full_size) {
    value = cooperative_groups::inclusive_scan(group, value, combine);
    return lanes.shfl(value, static_cast<int>(lanes.size() - 1));
  }
  // A full tile or warp takes the butterfly that a GPU takes, so that sums round alike.
  for (unsigned bit = full_size / 2; bit != 0; bit /= 2) {
    value = combine(value, lanes.shfl(value, static_cast<int>(lanes.thread_rank() ^ bit)));
  }
  return value;
}

}  // namespace details

template <unsigned Size, typename Parent, typename T, typename Operator>
T reduce(const thread_block_tile<Size, Parent>& tile, T value, Operator combine) {
  return details::reduce_lanes(tile, value, combine, Size);
}
template <typename T, typename Operator>
T reduce(const coalesced_group& group, T value, Operator combine) {
  return details::reduce_lanes(group, value, combine, 32);
}

}  // namespace cooperative_groups
