// Kernels run thousands of times slower here than on a GPU, so a long run must not look like a
// hang.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "device.hpp"

namespace emulator {
namespace {

class ProgressNotes final : public Tool {
 public:
  void grid_starts(Worker& worker) override {
    if (!std::exchange(has_started_, true)) std::thread([this] { print_notes(); }).detach();
    blocks_ = volume(worker.launch->shape.grid);
    kernel_ = worker.launch->kernel;
  }
  void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) override { kernel_ = nullptr; }
  void block_enters(Worker& worker, bool is_new) override {
    if (is_new) block_.store(worker.block->number, std::memory_order_relaxed);
  }

 private:
  // After 5 s in kernels, and then after twice as long each time, up to a minute.
  void print_notes() const {
    for (int seconds = 0, next = 5;;) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      const Kernel* kernel = kernel_;
      if (kernel == nullptr || ++seconds < next) continue;
      next += std::min(next, 60);
      std::fprintf(stderr, "note: after %d s on the CPU back end, kernel %s is at block %s of %s\n",
                   seconds, kernel->name.name.c_str(), with_commas(block_ + 1).c_str(),
                   with_commas(blocks_).c_str());
    }
  }

  bool has_started_ = false;
  std::atomic<const Kernel*> kernel_{nullptr};
  std::atomic<s64> block_{0}, blocks_{0};
};

}  // namespace

Tool* new_progress_notes() { return new ProgressNotes; }

}  // namespace emulator
