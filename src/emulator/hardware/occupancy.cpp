#include "occupancy.hpp"

#include <algorithm>

namespace emulator {

// Each quarter of a multiprocessor has its own registers, and gives them to warps in units of 256.
int most_warps_with(int registers) {
  const int per_warp = (std::max(registers, 1) * 32 + 255) / 256 * 256;
  return 65'536 / 4 / per_warp * 4;
}

Residency residency_of(const BlockNeeds& needs, const Architecture& architecture) {
  const int unit = architecture.number < 80 ? 256 : 128;
  const int reserved = architecture.number < 80 ? 0 : 1024;
  const std::int64_t shared = (needs.shared_bytes + reserved + unit - 1) / unit * unit;
  // In the order of Limit.
  const std::array<std::int64_t, 4> most{
      architecture.warps / needs.warps(), architecture.blocks,
      std::int64_t{1024} * architecture.shared_kib / std::max<std::int64_t>(shared, 1),
      most_warps_with(needs.registers) / needs.warps()};
  const auto least = std::min_element(most.begin(), most.end());
  return {static_cast<int>(*least), static_cast<Residency::Limit>(least - most.begin())};
}

}  // namespace emulator
