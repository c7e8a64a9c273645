// How many of a kernel's warps a multiprocessor can hold, going by block size and shared memory.
#pragma once

#include <array>
#include <string_view>

#include "profile/profile.hpp"

namespace toy {

// A multiprocessor's limits, as in NVIDIA's cuda_occupancy.h and libcu++'s arch_traits.
struct Architecture {
  int number;
  const char* name;
  const char* cards;
  int warps;
  int blocks;
  int shared_kib;
};
constexpr std::array<Architecture, 9> architectures{{{61, "sm_61", "GTX 10", 64, 32, 96},
                                                     {70, "sm_70", "V100", 64, 32, 96},
                                                     {75, "sm_75", "T4, RTX 20", 32, 16, 64},
                                                     {80, "sm_80", "A100", 64, 32, 164},
                                                     {86, "sm_86", "RTX 30", 48, 16, 100},
                                                     {89, "sm_89", "L4, RTX 40", 48, 24, 100},
                                                     {90, "sm_90", "H100, H200", 64, 32, 228},
                                                     {100, "sm_100", "B200", 64, 32, 228},
                                                     {120, "sm_120", "RTX 50", 48, 24, 100}}};
// The CPU back end describes itself as one of these.
constexpr Architecture default_architecture = architectures[6];
constexpr std::string_view name_of(const Architecture& architecture) { return architecture.name; }

struct Occupancy {
  enum class Limit { warps, blocks, shared_memory };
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
