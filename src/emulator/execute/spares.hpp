// Buffers that one core fills and another empties. They are used again, because the system is slow
// to give new memory.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace emulator {

template <typename Buffer>
class Spares {
 public:
  // An empty buffer. It comes back here when its last owner has dropped it.
  std::shared_ptr<Buffer> take() {
    std::unique_lock guard(turn_);
    if (free_.empty()) {
      free_.reserve(all_.size() + 1);
      free_.push_back(all_.emplace_back(std::make_unique<Buffer>()).get());
    }
    Buffer* buffer = free_.back();
    free_.pop_back();
    guard.unlock();
    return {buffer, [this](Buffer* used) {
              used->clear();
              const std::lock_guard again(turn_);
              free_.push_back(used);
            }};
  }

 private:
  std::mutex turn_;
  std::vector<std::unique_ptr<Buffer>> all_;
  std::vector<Buffer*> free_;
};

}  // namespace emulator
