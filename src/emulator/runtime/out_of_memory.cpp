// How much memory the device has, and what is said when that runs out.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "control.hpp"
#include "device.hpp"

namespace emulator {
namespace {

// The host keeps its own copy of most arrays, and the checks often need twice as much again.
constexpr std::size_t share_when_checked = 4;
constexpr std::size_t bytes_of_an_h100 = std::size_t{80} << 30;

std::string size_text(std::size_t bytes) {
  return bytes < 1 << 20 ? counted(static_cast<s64>(bytes), "byte")
                         : with_commas(static_cast<s64>(bytes >> 20)) + " MiB";
}

constexpr const char* smaller_or_unchecked =
    "Use a smaller size, or leave out the checks. That is --no-check for mylab run, and --check "
    "off for mytoy.";

std::string advice_on_size(const Device& device) {
  return "The CPU back end's device has only " + size_text(device_memory_bytes(device)) +
         (device.checks.empty()
              ? ", which is all that this machine can give. Use a smaller size."
              : std::string(", because the checks need the rest of this machine's memory. ") +
                    smaller_or_unchecked);
}

std::string cure_for(const FailedAllocation& failure, std::size_t heap_bytes) {
  if (failure.is_in_kernel)
    return "malloc and new in kernels share a heap of " + size_text(heap_bytes) +
           ". Test each pointer against nullptr. Ask for a larger heap with "
           "cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes) before the first launch.";
  const std::string size =
      static_cast<s64>(failure.bytes) < 0 ? "That is a negative number. Has a product of ints "
                                            "overflowed? Compute the size in size_t."
      : failure.bytes < bytes_of_an_h100  ? "Use a smaller size."
                                          : "That is more than an H100 has. Check the size.";
  return size + " Test the result of every allocation against cudaSuccess.";
}

}  // namespace

std::size_t memory_of_machine() {
  std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  std::size_t of_container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> of_container ? std::min(bytes, of_container)
                                                                    : bytes;
}

std::size_t device_memory_bytes(const Device& device) {
  return device.machine_bytes / (device.checks.empty() ? 1 : share_when_checked);
}

bool is_machine_nearly_full(const Device& device) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024 > device.machine_bytes / 4 * 3;
}

void note_failed_allocation(Device& device, FailedAllocation failure) {
  if (!device.failed_allocation || device.failed_allocation->is_in_kernel != failure.is_in_kernel)
    device.failed_allocation = failure;
  if (!failure.is_in_kernel && failure.bytes < bytes_of_an_h100)
    print_note_once(device, "memory ran out. " + advice_on_size(device));
}

bool blame_failed_allocation(Device& device, Address address, const CodePlace* use,
                             const std::string& who) {
  if (!device.failed_allocation) return false;
  const FailedAllocation failure = *device.failed_allocation;
  if (address > std::min(failure.bytes, bytes_of_an_h100) + margin_bytes || is_mapped(address))
    return false;
  device.faults.note({"out-of-memory", failure.place}, [&]() -> Fault {
    return {failure.is_in_kernel ? "out of memory: the heap for kernels is full" : "out of memory",
            {{line_of(failure.place),
              "asks for " + size_text(failure.bytes) + ", and gets a null pointer"},
             {line_of(use), who + "uses a null pointer"}},
            cure_for(failure, device.limits[cudaLimitMallocHeapSize])};
  });
  return true;
}

void end_for_want_of_memory(Device& device, const CodePlace* place) {
  stop_checking();
  device.report("out-of-memory", place, [](Line line) -> Fault {
    return {"out of memory: the CPU back end has run out",
            {{line, "asks for work whose checks need more memory than this machine has"}},
            std::string("The program may be right. ") + smaller_or_unchecked};
  });
  device.faults.end_program();
}

}  // namespace emulator
