// cudaMalloc rounds sizes up, so a kernel without a bounds test usually writes into slack and
// passes. Guard values on both sides of a buffer catch it.
#pragma once

#include <string>

#include "common/arithmetic.hpp"
#include "device/handles.hpp"

namespace toy::harness {

// Repeated, this byte and the next few are ordinary numbers of every type, which every operation
// changes.
constexpr char filler_byte = 0x49;

class GuardedBuffer {
 public:
  enum class Place { device, pinned };

  // `name` is what the student's file calls it.
  GuardedBuffer(Place place, Index bytes, std::string name);

  char* data() const;  // aligned to 256 bytes

  // Says how many guard values have changed, and where; empty if none has.
  std::string damage(int bytes_per_value) const;

 private:
  Place place_;
  Index bytes_;
  std::string name_;
  char guard_byte_;  // its own, so that a copy from another buffer's guard shows
  DeviceArray<char> on_device_;
  PinnedArray<char> pinned_;
};

}  // namespace toy::harness
