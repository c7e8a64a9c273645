// Allocating and freeing memory, and the device's variables.
#include <algorithm>
#include <cstring>
#include <utility>

#include "device.hpp"

using namespace emulator;

namespace {

cudaError_t allocate_any_time(void** pointer, std::size_t bytes, Space space) {
  if (pointer == nullptr) return fail(cudaErrorInvalidValue);
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  const Region* region =
      bytes > free ? nullptr
                   : device().regions.allocate(bytes, space, Origin::allocated, device().call_site);
  if (region == nullptr) return fail(cudaErrorMemoryAllocation);
  *pointer = region->usable.first;
  return cudaSuccess;
}

cudaError_t allocate(void** pointer, std::size_t bytes, Space space) {
  if (const auto error = forbid_during_capture()) return error;
  return allocate_any_time(pointer, bytes, space);
}

// None, after a fault, unless this is the start of a live allocation of the right kind.
Region* to_be_freed(void* pointer, bool pinned) {
  Region* region = device().regions.around(pointer);
  const bool is_start = region != nullptr && region->origin == Origin::allocated &&
                        region->allocated.first == pointer;
  if (is_start && region->freed_at == nullptr && (region->space == Space::pinned) == pinned)
    return region;
  report_call("freed-memory", [&](const Line& call) -> Fault {
    if (is_start && region->freed_at != nullptr)
      return {"use after free: freed twice",
              {{call, "frees " + region->title()}, {line_of(region->freed_at), "freed it before"}},
              "Free each allocation once."};
    return {"wrong free",
            {{call, std::string("frees a pointer that did not come from ") +
                        (pinned ? "cudaMallocHost" : "cudaMalloc")}},
            "cudaFree undoes cudaMalloc, cudaFreeHost undoes cudaMallocHost, and free undoes "
            "malloc. Give each the pointer as it was returned."};
  });
  return nullptr;
}

cudaError_t release(void* pointer, bool pinned) {
  if (pointer == nullptr) return device_status();
  if (const auto error = forbid_during_capture()) return error;
  run_everything();
  Region* region = to_be_freed(pointer, pinned);
  if (region == nullptr) return fail(cudaErrorInvalidValue);
  device().regions.free(*region, device().call_site);
  return device_status();
}

void initialise(const Region& variable) {
  if (variable.space == Space::shared) fill_as_unset(variable.usable);
  if (const volatile void* value = variable.declaration.initial_value)
    std::memcpy(variable.usable.first, const_cast<const void*>(value), variable.usable.bytes);
}

}  // namespace

bool emulator::declare(const Declaration& declaration, const volatile void* variable,
                       std::size_t bytes, std::size_t padding, Kernel* owner) {
  const Span usable{static_cast<char*>(const_cast<void*>(variable)), bytes};
  const Span padded = usable.widened(padding);
  initialise(device().regions.add({declaration.space, Origin::variable, usable, usable, padded,
                                   padded, nullptr, nullptr, declaration.name, declaration}));
  if (declaration.space == Space::shared) owner->static_shared_bytes += bytes;
  return true;
}

void emulator::reset_memory() {
  std::vector<Region*> live;
  for (auto& [start, region] : device().regions.all()) {
    if (region.freed_at == nullptr && region.origin != Origin::dynamic_shared)
      live.push_back(&region);
  }
  for (Region* region : live) {
    if (region->origin == Origin::variable) {
      initialise(*region);
    } else if (region->origin == Origin::registered) {
      device().regions.remove(*region);
    } else {
      device().regions.free(*region, device().call_site);
    }
  }
  device().heap_bytes = 0;
}

void emulator::narrow_allocation(const void* start, std::size_t bytes, const std::string& name) {
  Region& region = *device().regions.around(start);
  region.usable = {static_cast<char*>(const_cast<void*>(start)), bytes};
  region.name = name;
  region.made_at = nullptr;
  tell(&Watcher::region_changed, region);
}

cudaError_t emulator::find_symbol(const volatile void* symbol, void** address, std::size_t* bytes) {
  MYTOY_ENTER();
  Region* region = device().regions.around(symbol);
  if (region == nullptr || region->origin != Origin::variable || region->usable.first != symbol)
    return fail(cudaErrorInvalidSymbol);
  if (bytes != nullptr) *bytes = region->usable.bytes;
  if (address != nullptr) *address = region->usable.first;
  region->host_has_address = region->host_has_address || address != nullptr;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = device().memory_bytes;
  *free = *total - std::min(*total, device().regions.allocated_bytes());
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  MYTOY_ENTER();
  return allocate(pointer, bytes, Space::global);
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width,
                            std::size_t height) {
  MYTOY_ENTER();
  *pitch = (width + 511) / 512 * 512;
  return allocate(pointer, *pitch * height, Space::global);
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  MYTOY_ENTER();
  return allocate(pointer, bytes, Space::managed);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  MYTOY_ENTER();
  return allocate(pointer, bytes, Space::pinned);
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
  MYTOY_ENTER();
  if (find_stream(stream) == nullptr) return fail(cudaErrorInvalidResourceHandle);
  return allocate_any_time(pointer, bytes, Space::global);
}

// Memory is given back even after a kernel has failed.
cudaError_t cudaFree(void* pointer) {
  enter(__builtin_return_address(0));
  return release(pointer, false);
}

cudaError_t cudaFreeHost(void* pointer) {
  enter(__builtin_return_address(0));
  return release(pointer, true);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  MYTOY_ENTER();
  if (pointer == nullptr) return cudaSuccess;
  if (to_be_freed(pointer, false) == nullptr) return fail(cudaErrorInvalidValue);
  // A graph's memory lasts, for its next launch.
  if (find_stream(stream) != nullptr && find_stream(stream)->capture) return cudaSuccess;
  const void* call_site = device().call_site;
  const auto work = [=] {
    const void* waiting_call = std::exchange(device().call_site, call_site);
    if (Region* region = to_be_freed(pointer, false)) {
      tell(&Watcher::accessed,
           Access{region->usable.first, region->usable.bytes, call_site, Access::copy_to});
      fill_as_unset(region->usable);
      device().regions.free(*region, call_site);
    }
    device().call_site = waiting_call;
  };
  return submit(stream, {{}, work, {"free", call_site, stream}});
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  MYTOY_ENTER();
  if (pointer == nullptr || bytes == 0) return fail(cudaErrorInvalidValue);
  if (device().regions.around(pointer) != nullptr ||
      !device().regions.gap_around(pointer).holds(pointer, bytes))
    return fail(cudaErrorHostMemoryAlreadyRegistered);
  const Span span{static_cast<char*>(pointer), bytes};
  device().regions.add(
      {Space::pinned, Origin::registered, span, span, span, span, device().call_site});
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
  enter(__builtin_return_address(0));
  run_everything();
  Region* region = device().regions.around(pointer);
  if (region == nullptr || region->origin != Origin::registered)
    return fail(cudaErrorHostMemoryNotRegistered);
  device().regions.remove(*region);
  return device_status();
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  MYTOY_ENTER();
  const Region* region = device().regions.around(on_host);
  if (region == nullptr || region->is_on_device()) return fail(cudaErrorInvalidValue);
  *on_device = on_host;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  MYTOY_ENTER();
  const Region* region = device().regions.around(pointer);
  void* same = const_cast<void*>(pointer);
  if (region == nullptr || region->freed_at != nullptr || !region->allocated.holds(pointer)) {
    *attributes = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
  } else if (region->is_on_device()) {
    *attributes = {cudaMemoryTypeDevice, 0, same, nullptr};
  } else {
    *attributes = {region->space == Space::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged, 0,
                   same, same};
  }
  return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, int device_number,
                                 cudaStream_t stream) {
  MYTOY_ENTER();
  const Region* region = device().regions.around(pointer);
  if (device_number != 0 && device_number != cudaCpuDeviceId) return fail(cudaErrorInvalidDevice);
  if (region == nullptr || region->space != Space::managed || !region->usable.holds(pointer, bytes))
    return fail(cudaErrorInvalidValue);
  return submit(stream, {});
}
