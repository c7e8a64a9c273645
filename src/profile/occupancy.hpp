// How many of a kernel's warps a multiprocessor can hold, going by its blocks' threads, registers
// and shared memory.
#pragma once

#include "profile/profile.hpp"

namespace toy {

using emulator::Architecture;
using emulator::architectures;
using emulator::default_architecture;

struct Occupancy {
  using Limit = emulator::Residency::Limit;
  double share = 0;  // of the warps that it could hold, averaged over the kernel's warps

  // For the shape that has the most warps.
  emulator::LaunchShape shape;
  int blocks = 0;
  Limit limit = Limit::warps;
};
Occupancy occupancy_of(const KernelProfile& kernel, const Architecture& architecture);

// The sums over all kernels, each under a name such as global_loads.sectors.
using ProfileTotals = std::map<std::string, double>;
ProfileTotals totals_of(const Profile& profile,
                        const Architecture& architecture = default_architecture);

}  // namespace toy
