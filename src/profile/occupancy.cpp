#include "profile/occupancy.hpp"

#include "common/strings.hpp"

namespace toy {
namespace {

int warps_in(const emulator::LaunchShape& shape) {
  return std::max((shape.block_size + 31) / 32, 1);
}

Occupancy occupancy_of_shape(const emulator::LaunchShape& shape, int registers,
                             const Architecture& architecture) {
  const emulator::Residency residency =
      residency_of({shape.block_size, registers, shape.shared_bytes}, architecture);
  return {ratio_of(residency.blocks * warps_in(shape), architecture.warps), shape, residency.blocks,
          residency.limit};
}

}  // namespace

Occupancy occupancy_of(const KernelProfile& kernel, const Architecture& architecture) {
  Occupancy result;
  double weighted = 0;
  for (const emulator::LaunchShape& shape : kernel.shapes) {
    const Occupancy own = occupancy_of_shape(shape, kernel.registers, architecture);
    const Count warps = shape.blocks * warps_in(shape);
    weighted += own.share * warps;
    if (warps > result.shape.blocks * warps_in(result.shape)) result = own;
  }
  result.share = ratio_of(weighted, kernel.warps);
  return result;
}

ProfileTotals totals_of(const Profile& profile, const Architecture& architecture) {
  const KernelProfile sum = sum_of(profile.kernels);
  double occupancy = 0;
  for (const KernelProfile& kernel : profile.kernels)
    occupancy += occupancy_of(kernel, architecture).share * kernel.warps;
  ProfileTotals totals{{"occupancy.share", ratio_of(occupancy, sum.warps)}};
  Json::Members groups = counts_json(sum);
  groups.emplace_back("overlap", counts_json(profile.overlap));
  for (const auto& [group, counts] : groups) {
    for (const auto& [name, count] : counts.members())
      totals[join({group, name}, ".")] = count.number();
  }
  return totals;
}

}  // namespace toy
