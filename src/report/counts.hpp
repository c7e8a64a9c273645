#pragma once

#include <array>
#include <utility>

#include "common/arithmetic.hpp"

namespace toy {

// What one call of a step asked the device to do.
struct Counts {
  Index launches = 0;  // kernels, those inside graphs included
  Index graph_launches = 0;
  Index blocks = 0;
  Index threads = 0;
  Index warps = 0;    // a block of 33 threads takes two
  Index streams = 0;  // that ran a kernel
  Index copies_in = 0;
  Index copies_out = 0;
  Index bytes_in = 0;
  Index bytes_out = 0;
  Index host_waits = 0;  // with work before and after them, which they keep from overlapping
  // The largest share that one stream has of the threads, of the bytes in or of the bytes out.
  double busiest_stream_share = 0;
};

// The whole numbers above, by the names under which the JSON holds them and a rubric cites them.
constexpr std::array<std::pair<const char*, Index Counts::*>, 11> named_counts{{
    {"launches", &Counts::launches},
    {"graph_launches", &Counts::graph_launches},
    {"blocks", &Counts::blocks},
    {"threads", &Counts::threads},
    {"warps", &Counts::warps},
    {"host_waits", &Counts::host_waits},
    {"streams", &Counts::streams},
    {"copies_in", &Counts::copies_in},
    {"copies_out", &Counts::copies_out},
    {"bytes_in", &Counts::bytes_in},
    {"bytes_out", &Counts::bytes_out},
}};

}  // namespace toy
