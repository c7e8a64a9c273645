// Kernels run thousands of times slower here than on a GPU, so a long run must not look like a
// hang.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "grid.hpp"

namespace emulator {
namespace {

std::atomic<const char*> kernel_shown{nullptr};
std::atomic<std::int64_t> block_shown{0};
std::atomic<std::int64_t> blocks_shown{0};

// After 5 s in kernels, and then after twice as long each time, up to a minute.
void print_progress() {
  for (int seconds = 0, next = 5;;) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const char* kernel = kernel_shown;
    if (kernel == nullptr || ++seconds < next) continue;
    next += std::min(next, 60);
    std::fprintf(stderr, "note: after %d s on the CPU back end, kernel %s is at block %s of %s\n",
                 seconds, kernel, with_commas(block_shown + 1).c_str(),
                 with_commas(blocks_shown).c_str());
  }
}

}  // namespace

void show_progress(const char* kernel, std::int64_t block, std::int64_t blocks) {
  static bool has_started = false;
  if (!std::exchange(has_started, true)) std::thread(print_progress).detach();
  kernel_shown.store(kernel, std::memory_order_relaxed);
  block_shown.store(block, std::memory_order_relaxed);
  blocks_shown.store(blocks, std::memory_order_relaxed);
}

}  // namespace emulator
