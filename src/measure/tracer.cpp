#include "measure/tracer.hpp"

#include "common/error.hpp"
#include "device/device.hpp"

#ifdef MYTOY_EMULATOR

#include "emulator/tools/timing/timer.hpp"

namespace toy {

void require_tracing() {}

// The harness has just estimated that step.
std::vector<Activity> trace(const std::function<void()>& /*work*/) {
  return activities_of(emulator::finish_estimate().value());
}

}  // namespace toy

#elif !__has_include(<cupti.h>)

namespace toy {

void require_tracing() {
  throw GpuError(
      "a trace needs CUPTI, which this CUDA toolkit lacks. Install it (cuda-cupti-dev), then run "
      "make clean and make");
}

std::vector<Activity> trace(const std::function<void()>& /*work*/) {
  require_tracing();
  return {};
}

void start_tracing() { require_tracing(); }
std::vector<Activity> finish_tracing() { return {}; }

}  // namespace toy

#else

#include <cupti.h>
#include <cxxabi.h>
#include <dlfcn.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "device/errors.hpp"

// The library is loaded on demand, so that a program which never traces runs without it.
#define CUPTI(function) reinterpret_cast<decltype(&(function))>(dlsym(library(), #function))

namespace toy {
namespace {

constexpr std::array traced_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                  CUPTI_ACTIVITY_KIND_MEMCPY};

std::mutex recorded_lock;  // CUPTI may deliver records from a thread of its own
std::vector<Activity> recorded;
std::uint64_t origin_ns = 0;

void* library() {
  static void* const loaded = []() -> void* {
    const std::string root = MYTOY_CUDA_ROOT;
    const std::string name = "libcupti.so." + std::to_string(CUDART_VERSION / 1000);
    for (const std::string& folder :
         {root + "/extras/CUPTI/lib64/", root + "/lib64/", root + "/lib/", std::string()}) {
      if (void* handle = dlopen((folder + name).c_str(), RTLD_NOW)) return handle;
    }
    throw GpuError("a trace needs " + name + ": add its folder to LD_LIBRARY_PATH");
  }();
  return loaded;
}

void check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "unknown error";
  CUPTI(cuptiGetResultString)(result, &text);
  throw GpuError(std::string("CUPTI cannot trace: ") + text +
                 ". It does not work under another profiler or compute-sanitizer");
}

std::string readable(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

template <typename Record>
Activity& add(const Record& record, const std::string& kind) {
  // A double cannot hold the nanoseconds since 1970 exactly.
  const double start_us =
      static_cast<double>(static_cast<std::int64_t>(record.start - origin_ns)) / 1e3;
  return recorded.emplace_back(Activity{kind, kind, record.streamId, start_us,
                                        static_cast<double>(record.end - record.start) / 1e3});
}

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 8 << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

// Newer CUPTIs add fields at the end of these records, so CUDA 12.0's layouts serve them all.
void CUPTIAPI take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                          std::size_t used) {
  const std::lock_guard lock(recorded_lock);
  const auto next_record = CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next_record(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = *reinterpret_cast<CUpti_ActivityKernel9*>(record);
      Activity& activity = add(kernel, "kernel");
      if (kernel.name != nullptr) activity.name = readable(kernel.name);
      activity.blocks = Index{kernel.gridX} * kernel.gridY * kernel.gridZ;
      activity.block_size = Index{kernel.blockX} * kernel.blockY * kernel.blockZ;
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto& copy = *reinterpret_cast<CUpti_ActivityMemcpy5*>(record);
      const char* kind = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD   ? "copy in"
                         : copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? "copy out"
                                                                            : "copy";
      add(copy, kind).bytes = static_cast<Index>(copy.bytes);
    }
  }
  std::free(buffer);
}

// Waits for the device, and returns an instant that is well clear of any work before or after it.
double quiet_moment_us() {
  finish_checked("while tracing");
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  std::uint64_t now_ns = 0;
  check(CUPTI(cuptiGetTimestamp)(&now_ns));
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return static_cast<double>(now_ns - origin_ns) / 1e3;
}

}  // namespace

void require_tracing() { library(); }

void start_tracing() {
  check(CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer));
  for (const auto kind : traced_kinds) check(CUPTI(cuptiActivityEnable)(kind));
  check(CUPTI(cuptiGetTimestamp)(&origin_ns));
}

std::vector<Activity> finish_tracing() {
  check(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  for (const auto kind : traced_kinds) check(CUPTI(cuptiActivityDisable)(kind));
  const std::lock_guard lock(recorded_lock);
  return recorded;
}

// CUPTI stalls the first launch while it sets up its buffers, and does so again after a flush. So
// the work runs twice with no flush between, and the first run's records are dropped.
std::vector<Activity> trace(const std::function<void()>& work) {
  start_tracing();
  work();
  const double start_us = quiet_moment_us();
  work();
  finish_checked("while tracing");
  std::vector<Activity> activities;
  for (const Activity& activity : finish_tracing()) {
    if (activity.start_us > start_us) activities.push_back(activity);
  }
  return activities;
}

}  // namespace toy

#endif
