// Prefix sums, and their like for other operators, over a tile or a coalesced group.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {
namespace details {

// Shuffles in the result never read a lane outside the group, even if it is a tile cut short.
inline coalesced_group members(const LaneGroup& group) {
  return Access::make<coalesced_group>(Access::mask(group));
}

}  // namespace details

// As on a GPU, the operator's first argument comes from the higher ranks.
template <typename T, typename Operator = plus<T>>
T inclusive_scan(const details::LaneGroup& group, T value, Operator combine = {}) {
  const coalesced_group members = details::members(group);
  for (unsigned distance = 1; distance < members.size(); distance *= 2) {
    const T earlier = members.shfl_up(value, static_cast<int>(distance));
    if (members.thread_rank() >= distance) value = combine(value, earlier);
  }
  return value;
}

// Rank 0 gets T{}, whatever the operator.
template <typename T, typename Operator = plus<T>>
T exclusive_scan(const details::LaneGroup& group, T value, Operator combine = {}) {
  const coalesced_group members = details::members(group);
  const T earlier = members.shfl_up(cooperative_groups::inclusive_scan(group, value, combine), 1);
  return members.thread_rank() == 0 ? T{} : earlier;
}

}  // namespace cooperative_groups
