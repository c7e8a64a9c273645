// How many blocks a multiprocessor can hold at once.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace emulator {

// A multiprocessor's limits, as in NVIDIA's cuda_occupancy.h and libcu++'s arch_traits. Each has
// 65,536 registers.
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

// What one block asks of its multiprocessor.
struct BlockNeeds {
  int threads = 0;
  int registers = 0;  // of each thread
  std::int64_t shared_bytes = 0;

  int warps() const { return threads > 0 ? (threads + 31) / 32 : 1; }
};

struct Residency {
  enum class Limit { warps, blocks, shared_memory, registers };
  int blocks = 0;
  Limit limit = Limit::warps;
};
Residency residency_of(const BlockNeeds& needs, const Architecture& architecture);

// For which a multiprocessor has registers, if each thread needs so many.
int most_warps_with(int registers);

}  // namespace emulator
