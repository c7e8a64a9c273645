// How long a routine of NVIDIA's libraries takes. The constants are fitted to bench/libraries.cu on
// an H100.
#include "emulator/tools/timing/timer.hpp"
#include "routine.hpp"

namespace emulator {

LibraryCost cost_of(const Work& work) {
  const Card& card = estimated_card();
  return {0, work.bytes / card.dram_gbs / 1e3, 0};
}

}  // namespace emulator
