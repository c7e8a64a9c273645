// NVML comes with the driver, but its header is missing from many toolkits. So it is loaded at run
// time, and the few constants below are those of nvml.h.
#include "measure/monitor.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace toy {

template <typename... Arguments>
bool Monitor::call(const char* name, Arguments... arguments) const {
  if (library_ == nullptr) return false;
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
  return function != nullptr && function(arguments...) == 0;
}

Monitor::Monitor(const DeviceFacts& device) {
  if (device.emulated) return;
  library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (!call("nvmlInit_v2")) return;
  std::array<char, 80> version{};
  if (call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()}))
    conditions_.driver_version = version.data();
  if (!call("nvmlDeviceGetHandleByUUID", device.uuid.c_str(), &device_)) device_ = nullptr;
}

void Monitor::look() {
  if (device_ == nullptr) return;
  if (unsigned long long reasons = 0;
      call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons)) {
    if (!conditions_.throttling) conditions_.throttling.emplace();
    for (const auto& [bits, cause] :
         {std::pair{0x84U, "power"}, {0x60U, "temperature"}, {0x08U, "hardware slowdown"}}) {
      if ((reasons & bits) != 0) conditions_.throttling->insert(cause);
    }
  }
  constexpr int sm_clock = 1;
  if (unsigned mhz = 0; call("nvmlDeviceGetClockInfo", device_, sm_clock, &mhz)) {
    conditions_.lowest_clock_mhz = std::min<int>(conditions_.lowest_clock_mhz.value_or(mhz), mhz);
  }
  // A list that lacks even this process, as in some containers, tells nothing.
  std::array<std::array<std::uint64_t, 3>, 256> processes{};
  unsigned count = processes.size();
  if (call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, processes.data()) &&
      count > 0) {
    conditions_.other_processes = std::max<int>(conditions_.other_processes.value_or(0), count - 1);
  }
}

}  // namespace toy
