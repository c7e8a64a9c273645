// What one access by a warp costs.
#pragma once

#include <array>
#include <cstdint>

#include "profile.hpp"

namespace emulator {

// For each lane, in bytes from a multiple of 128.
using Offsets = std::array<std::uint32_t, 32>;

// Each of `lanes` takes `bytes`: 1, 2, 4, 8 or 16.
Traffic global_request(const Offsets& offsets, unsigned lanes, int bytes);
Traffic shared_request(const Offsets& offsets, unsigned lanes, int bytes, bool is_load);
// How many neighbouring lanes can share a wavefront.
int lanes_together(const Offsets& offsets, unsigned lanes, int bytes, bool is_load);
int distinct_addresses(const Offsets& offsets, unsigned lanes);

}  // namespace emulator
