#pragma once

#include <functional>

#include "common/arithmetic.hpp"
#include "common/array.hpp"
#include "common/resources.hpp"

namespace toy {

// Calls body(begin, end) on pieces of [0, count), each `grain` long but the last, from up to
// `threads` threads. The first exception is thrown again here, once all threads have stopped.
void parallel_for(Index count, Index grain, const std::function<void(Index, Index)>& body,
                  int threads = usable_cores());

// Sets numbers[i] to make(i), on all cores.
template <typename Make>
void fill_with(Array<double>& numbers, const Make& make) {
  parallel_for(static_cast<Index>(numbers.size()), 1 << 18, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) numbers[i] = make(i);
  });
}

}  // namespace toy
