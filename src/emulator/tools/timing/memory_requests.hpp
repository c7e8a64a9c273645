// From the addresses of a warp's lanes to the lines, sectors and wavefronts that they ask for.
#pragma once

#include "costs.hpp"
#include "emulator/execute/tool.hpp"
#include "emulator/hardware/requests.hpp"
#include "trace.hpp"

namespace emulator {

constexpr double lines_in_a_cycle = 3;  // that L1 can look up

// Each adds one request to the trace.
void add_request(Trace& trace, RequestCounter& counter, const WarpAccess& access, const Step& step);
// The offsets are in the threads' own frames. Each word of a frame has a line, which the lanes of a
// warp share.
void add_local_request(Trace& trace, const Offsets& offsets, Lanes lanes);
void add_turns(Trace& trace, const WarpAccess& access, Lanes stored);

}  // namespace emulator
