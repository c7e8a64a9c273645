// Asks the driver's management library, NVML, who else uses the GPU and whether it is throttled.
#pragma once

#include "report/device_facts.hpp"

namespace toy {

class Monitor {
 public:
  explicit Monitor(const DeviceFacts& device);

  // Call it right after timed work, outside the clock. The worst that it has seen is kept.
  void look();
  const Conditions& conditions() const { return conditions_; }

 private:
  // Calls an NVML function by name. False if it is missing or fails.
  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) const;

  void* library_ = nullptr;
  void* device_ = nullptr;
  Conditions conditions_;
};

}  // namespace toy
