// What one access by a warp costs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace emulator {

using Count = std::int64_t;

// A transfer is a sector of global memory, or a wavefront of shared memory.
struct Traffic {
  Count requests = 0;
  Count transfers = 0;
  Count needed = 0;  // if the same bytes lay side by side
  Count bytes = 0;   // distinct within each request
  Count worst = 0;   // sectors of one request, or words in one bank

  Traffic operator+(const Traffic& other) const {
    return {requests + other.requests, transfers + other.transfers, needed + other.needed,
            bytes + other.bytes, std::max(worst, other.worst)};
  }
};

constexpr int sector_bytes = 32;
constexpr int line_bytes = 128;

// For each lane, in bytes from a multiple of 128.
using Offsets = std::array<std::uint32_t, 32>;

// Most requests are an earlier request, moved by some bytes that change no count. To look one up is
// much quicker than to count it. Each core needs a counter of its own.
class RequestCounter {
 public:
  // There is at least one lane. Each of `lanes` takes `bytes`: 1, 2, 4, 8 or 16.
  Traffic in_global(const Offsets& offsets, unsigned lanes, int bytes);
  Traffic in_shared(const Offsets& offsets, unsigned lanes, int bytes, bool is_load);

 private:
  enum Kind : std::uint8_t { global_access, shared_load, shared_store };
  struct Known {
    Offsets offsets;
    unsigned lanes;
    std::uint8_t bytes;
    Kind kind;
    Traffic traffic;
  };

  Traffic remembered(const Offsets& offsets, unsigned lanes, int bytes, Kind kind);

  std::array<Known, 256> known_{};
};

// How many neighbouring lanes can share a wavefront.
int lanes_together(const Offsets& offsets, unsigned lanes, int bytes, bool is_load);
int distinct_addresses(const Offsets& offsets, unsigned lanes);

}  // namespace emulator
