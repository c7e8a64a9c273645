#include "harness/guarded_buffer.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/format.hpp"
#include "common/text.hpp"
#include "device/device.hpp"
#include "device/errors.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#endif

namespace toy::harness {
namespace {

// compute-sanitizer does better than guards, and needs them out of its way.
#if defined(MYTOY_SANITIZE) && !defined(MYTOY_EMULATOR)
constexpr Index guard_bytes = 0;
#else
constexpr Index guard_bytes = 64 << 10;
#endif

char next_guard_byte() {
  static char last = filler_byte;
  return ++last;
}

}  // namespace

GuardedBuffer::GuardedBuffer(Place place, Index bytes, std::string name)
    : place_(place), bytes_(bytes), name_(std::move(name)), guard_byte_(next_guard_byte()) {
  if (place == Place::device) {
    require_device_memory(bytes + 2 * guard_bytes);
    on_device_ = DeviceArray<char>(bytes + 2 * guard_bytes);
  } else {
    pinned_ = PinnedArray<char>(bytes + 2 * guard_bytes);
  }
  for (char* guard : {data() - guard_bytes, data() + bytes}) {
    if (place == Place::device) {
      CUDA_CHECK(cudaMemset(guard, guard_byte_, guard_bytes));
    } else {
      std::fill_n(guard, guard_bytes, guard_byte_);
    }
  }
#ifdef MYTOY_EMULATOR
  CUDA_CHECK(cudaDeviceSynchronize());
  if (looks_for_faults()) emulator::narrow_allocation(data(), bytes, name_);
#endif
}

char* GuardedBuffer::data() const {
  return (place_ == Place::device ? on_device_.get() : pinned_.get()) + guard_bytes;
}

std::string GuardedBuffer::damage(int bytes_per_value) const {
  if (looks_for_faults()) return "";  // those name the line too
  const std::vector<char> intact(guard_bytes, guard_byte_);
  std::vector<char> found(guard_bytes);
  for (const auto& [guard, where] :
       {std::pair{data() + bytes_, "past the end"}, {data() - guard_bytes, "before the start"}}) {
    CUDA_CHECK(cudaMemcpy(found.data(), guard, guard_bytes, cudaMemcpyDefault));
    if (found == intact) continue;
    Index changed = 0;
    for (Index at = 0; at < guard_bytes; at += bytes_per_value)
      changed += std::memcmp(&found[at], intact.data(), bytes_per_value) != 0;
    return format(
        "out of bounds: {} {} of {} changed.\n{}", counted(changed, "value"), where, name_,
        place_ == Place::device ? "Does the kernel test its index? make BACKEND=cpu names the line."
                                : "Is a copy too long?");
  }
  return "";
}

}  // namespace toy::harness
