// The host's threads take turns in the runtime. To the checks they are one host: what one thread
// has waited for counts as done for all of them.
#include <chrono>
#include <thread>

#include "device.hpp"

namespace emulator {
namespace {

thread_local HostThread* own_thread = nullptr;

void run_forgotten_callbacks(Device& device) {
  for (u64 entries_before = 0;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    const Entry entry;
    if (std::exchange(entries_before, device.entries) + 1 != device.entries || device.is_exiting)
      continue;
    std::vector<TaskId> callbacks;
    for (const auto& [id, task] : device.pending) {
      if (task.is_callback) callbacks.push_back(id);
    }
    run_until(device, callbacks);
  }
}

}  // namespace

Entry::Entry() : device(the_device()), turn_(device.turn) {
  device_of_this_thread = &device;
  ++device.entries;
}

HostThread& this_thread(Device& device) {
  if (own_thread == nullptr) own_thread = &device.threads.emplace_back();
  return *own_thread;
}

// The host may wait for a callback outside CUDA, as on a condition variable. So a callback and the
// work before it also run when nobody has called CUDA for half a second.
void expect_callbacks(Device& device) {
  if (!std::exchange(device.expects_callbacks, true))
    std::thread(run_forgotten_callbacks, std::ref(device)).detach();
}

}  // namespace emulator
