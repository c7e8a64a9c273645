// Device and pinned memory, and copies between them and ordinary (pageable) memory.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>

#include "device.hpp"

using namespace emulator;

namespace {

// AddressSanitizer needs exact sizes and reports crashes itself, with the line.
#ifdef MYTOY_SANITIZE
constexpr bool protect = false;
#else
constexpr bool protect = true;
#endif

constexpr int exit_after_fault = 3;  // as for any CUDA error

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }
std::size_t whole_pages(std::size_t bytes) {
  return (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
}

void set_access(const char* start, const Allocation& allocation, bool allowed) {
  if (!protect || allocation.place != Place::device) return;
  mprotect(const_cast<char*>(start), whole_pages(allocation.bytes),
           allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

Place place_of(const void* pointer, std::size_t bytes) {
  const auto* first = static_cast<const char*>(pointer);
  const auto next = device().allocations.upper_bound(first);
  if (next == device().allocations.begin()) return Place::pageable;
  const auto& [start, allocation] = *std::prev(next);
  const auto offset = static_cast<std::size_t>(first - start);
  if (offset > allocation.bytes || (offset == allocation.bytes && bytes > 0))
    return Place::pageable;
  return bytes <= allocation.bytes - offset ? allocation.place : Place::overrun;
}

void explain_crash(int signal, siginfo_t* info, void* /*context*/) {
  std::string_view message;
  if (device().running != 0) {
    message = signal == SIGSEGV || signal == SIGBUS
                  ? "a kernel used memory that it may not. make SANITIZE=1 shows the line.\n"
                  : "a kernel used a misaligned address: a vector such as float4 must start at a "
                    "multiple of its size. make SANITIZE=1 shows the line.\n";
  } else if (place_of(info->si_addr, 1) == Place::device) {
    message = "host code used device memory. Only kernels and cudaMemcpy may.\n";
  } else {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(exit_after_fault);
}

cudaError_t allocate(void** pointer, std::size_t bytes, Place place) {
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  if (bytes > free ||
      posix_memalign(pointer, page_bytes(), protect ? whole_pages(bytes) : bytes) != 0) {
    return fail(cudaErrorMemoryAllocation);
  }
  std::memset(*pointer, 0xCD, bytes);  // nothing promises zeros
  device().allocated_bytes += bytes;
  const auto* start = static_cast<const char*>(*pointer);
  set_access(start, device().allocations[start] = {bytes, place}, false);

  struct sigaction action {};
  action.sa_sigaction = explain_crash;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) {
    if (protect) sigaction(signal, &action, nullptr);
  }
  return cudaSuccess;
}

cudaError_t release(void* pointer, Place place) {
  if (pointer == nullptr) return cudaSuccess;
  const auto allocation = device().allocations.find(static_cast<const char*>(pointer));
  if (allocation == device().allocations.end() || allocation->second.place != place)
    return fail(cudaErrorInvalidValue);
  run_everything();
  set_access(allocation->first, allocation->second, true);
  device().allocated_bytes -= allocation->second.bytes;
  device().allocations.erase(allocation);
  std::free(pointer);
  return device().sticky_error;
}

// Which copies make the host wait is set out in "API synchronization behavior" in the runtime's
// manual.
cudaError_t copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                 cudaStream_t stream, bool async) {
  if (bytes == 0) return cudaSuccess;
  const Place target = place_of(to, bytes);
  const Place source = place_of(from, bytes);
  const bool to_device = target == Place::device;
  const bool from_device = source == Place::device;
  const int direction = (from_device ? 2 : 0) + (to_device ? 1 : 0);
  if (to == nullptr || from == nullptr || target == Place::overrun || source == Place::overrun ||
      (kind != cudaMemcpyDefault && kind != direction)) {
    return fail(cudaErrorInvalidValue);
  }
  const Operation operation{stream, {}, bytes, static_cast<cudaMemcpyKind>(direction)};

  std::function<void()> work = [=] { std::memmove(to, from, bytes); };
  if (is_capturing(stream)) return submit(stream, work, operation);
  // Pageable input is set aside at once, and may reach the device after the call has returned.
  const bool staged = source == Place::pageable && to_device;
  if (staged) {
    if (!async) cudaStreamSynchronize(stream);
    work = [to, held = std::string(static_cast<const char*>(from), bytes)] {
      held.copy(static_cast<char*>(to), held.size());
    };
  }
  if (const auto error = submit(stream, std::move(work), operation)) return error;
  const bool waits = async ? target == Place::pageable || direction == cudaMemcpyHostToHost
                           : !staged && direction != cudaMemcpyDeviceToDevice;
  return waits ? cudaStreamSynchronize(stream) : cudaSuccess;
}

}  // namespace

bool emulator::is_visible_to_device(const void* pointer) {
  return place_of(pointer, 0) != Place::pageable;
}

void emulator::set_device_running(bool running) {
  device().running = running ? 1 : 0;
  for (const auto& [start, allocation] : device().allocations)
    set_access(start, allocation, running);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = device().memory_bytes;
  *free = *total - std::min(*total, device().allocated_bytes);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return allocate(pointer, bytes, Place::device);
}
cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return allocate(pointer, bytes, Place::pinned);
}
cudaError_t cudaFree(void* pointer) { return release(pointer, Place::device); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer, Place::pinned); }

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy(to, from, bytes, kind, nullptr, false);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(to, from, bytes, kind, stream, true);
}

cudaError_t cudaMemset(void* to, int byte, std::size_t bytes) {
  if (const auto error = cudaMemsetAsync(to, byte, bytes)) return error;
  return place_of(to, bytes) == Place::pinned ? cudaStreamSynchronize(nullptr) : cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  const Place place = place_of(to, bytes);
  if (place != Place::device && place != Place::pinned) return fail(cudaErrorInvalidValue);
  return submit(stream, [=] { std::memset(to, byte, bytes); });
}
