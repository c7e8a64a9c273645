#include "profile/occupancy.hpp"

#include "common/strings.hpp"

namespace toy {
namespace {

int warps_in(const emulator::LaunchShape& shape) {
  return std::max((shape.block_size + 31) / 32, 1);
}

Occupancy occupancy_of_shape(const emulator::LaunchShape& shape, const Architecture& architecture) {
  const Count unit = architecture.number < 80 ? 256 : 128;
  const Count reserved = architecture.number < 80 ? 0 : 1024;
  const Count shared = (shape.shared_bytes + reserved + unit - 1) / unit * unit;
  // In the order of Limit.
  const std::array<Count, 3> most{
      architecture.warps / warps_in(shape), architecture.blocks,
      Count{1024} * architecture.shared_kib / std::max<Count>(shared, 1)};
  const auto least = std::min_element(most.begin(), most.end());
  return {ratio_of(*least * warps_in(shape), architecture.warps), shape, static_cast<int>(*least),
          static_cast<Occupancy::Limit>(least - most.begin())};
}

}  // namespace

Occupancy occupancy_of(const KernelProfile& kernel, const Architecture& architecture) {
  Occupancy result;
  double weighted = 0;
  for (const emulator::LaunchShape& shape : kernel.shapes) {
    const Occupancy own = occupancy_of_shape(shape, architecture);
    const Count warps = shape.blocks * warps_in(shape);
    weighted += own.share * warps;
    if (warps > result.shape.blocks * warps_in(result.shape)) result = own;
  }
  result.share = ratio_of(weighted, kernel.warps);
  return result;
}

ProfileTotals totals_of(const Profile& profile, const Architecture& architecture) {
  const KernelProfile sum = sum_of(profile.kernels);
  ProfileTotals totals{{"occupancy.share", occupancy_of(sum, architecture).share}};
  Json::Members groups = counts_json(sum);
  groups.emplace_back("overlap", counts_json(profile.overlap));
  for (const auto& [group, counts] : groups) {
    for (const auto& [name, count] : counts.members())
      totals[join({group, name}, ".")] = count.number();
  }
  return totals;
}

}  // namespace toy
