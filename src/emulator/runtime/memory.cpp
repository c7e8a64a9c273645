// Allocating and freeing memory.
#include <algorithm>

#include "device.hpp"

using namespace emulator;

namespace {

std::size_t free_bytes(const Device& device) {
  const std::size_t total = device_memory_bytes(device);
  return total - std::min(total, device.regions.allocated_bytes());
}

cudaError_t allocate_any_time(Device& device, void** pointer, std::size_t bytes, Space space) {
  if (pointer == nullptr) return device.fail(cudaErrorInvalidValue);
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  const CodePlace* place = device.here();
  const Region* region = allocate_region(device, bytes, space, Origin::allocated, place);
  if (region == nullptr) {
    note_failed_allocation(device, {place, bytes, false, pointer});
    return device.fail(cudaErrorMemoryAllocation);
  }
  // The program has tried again.
  if (device.failed_allocation && device.failed_allocation->pointer == pointer)
    device.failed_allocation.reset();
  *pointer = pointer_to(region->usable.first);
  return cudaSuccess;
}

cudaError_t allocate_memory(void** pointer, std::size_t bytes, Space space,
                            bool has_valid_flags = true) {
  MYTOY_ENTER();
  if (!has_valid_flags) return device.fail(cudaErrorInvalidValue);
  if (const auto error = forbid_during_capture(device)) return error;
  return allocate_any_time(device, pointer, bytes, space);
}

// None, after a fault, unless this is the start of a live allocation of the right kind.
Region* to_be_freed(Device& device, const void* pointer, bool pinned, const CodePlace* place) {
  Region* region = device.regions.around(address_of(pointer));
  const bool is_start = region != nullptr && region->origin == Origin::allocated &&
                        region->allocated.first == address_of(pointer);
  if (is_start && !region->is_freed() && (region->space == Space::pinned) == pinned) return region;
  device.report("freed-memory", place, [&](Line call) -> Fault {
    if (is_start && region->is_freed())
      return {
          "use after free: freed twice",
          {{call, "frees " + title_of(*region)}, {line_of(region->freed_at), "freed it before"}},
          "Free each allocation once."};
    return {
        "wrong free",
        {{call, std::string("frees a pointer that did not come from ") +
                    (pinned ? "cudaMallocHost" : "cudaMalloc")}},
        "Use cudaFree for memory from cudaMalloc, cudaFreeHost for memory from cudaMallocHost, and "
        "free for memory from malloc. Pass exactly the pointer that the allocation returned."};
  });
  return nullptr;
}

// Memory is given back even after a kernel has failed. The runtime's manual says that cudaFree
// waits for nothing if the memory is from cudaMallocAsync.
cudaError_t release_memory(void* pointer, bool pinned) {
  MYTOY_LOCK();
  if (pointer == nullptr) return device.status();
  if (const auto error = forbid_during_capture(device)) return error;
  const Region* known = device.regions.around(address_of(pointer));
  if (known == nullptr || !known->is_stream_ordered) run_everything(device);
  const CodePlace* place = device.here();
  Region* region = to_be_freed(device, pointer, pinned, place);
  if (region == nullptr) return device.fail(cudaErrorInvalidValue);
  free_region(device, *region, place);
  return device.status();
}

void unregister(Device& device, const Region& region) {
  tell(device.tools, &Tool::region_changed, region);
  device.regions.remove(region);
}

cudaError_t prefetch_managed(const void* pointer, std::size_t bytes, int device_number,
                             cudaStream_t stream) {
  MYTOY_ENTER();
  const Region* region = device.regions.around(address_of(pointer));
  if (device_number != 0 && device_number != cudaCpuDeviceId)
    return device.fail(cudaErrorInvalidDevice);
  if (region == nullptr || region->space != Space::managed ||
      !region->usable.holds(address_of(pointer), bytes))
    return device.fail(cudaErrorInvalidValue);
  return submit(device, stream, {});
}

}  // namespace

Region* emulator::allocate_region(Device& device, std::size_t bytes, Space space, Origin origin,
                                  const CodePlace* place) {
  Region* region =
      bytes > free_bytes(device) ? nullptr : device.regions.allocate(bytes, space, origin, place);
  if (region != nullptr) fill_as_unset(pointer_to(region->usable.first), bytes);
  return region;
}

void emulator::free_region(Device& device, Region& region, const CodePlace* place) {
  tell(device.tools, &Tool::region_changed, region);
  device.regions.free(region, place);
}

void emulator::reset_memory(Device& device) {
  std::vector<Region*> live;
  for (auto& [start, region] : device.regions.all()) {
    if (!region.is_freed() && region.origin < Origin::variable) live.push_back(&region);
  }
  const CodePlace* place = device.here();
  for (Region* region : live)
    region->origin == Origin::registered ? unregister(device, *region)
                                         : free_region(device, *region, place);
  for (Module& module : device.modules) module.reset_variables();
  device.heap_bytes = 0;
  device.has_used_heap = false;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  MYTOY_LOCK();
  *total = device_memory_bytes(device);
  *free = free_bytes(device);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return allocate_memory(pointer, bytes, Space::global);
}
cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return allocate_memory(pointer, bytes, Space::pinned);
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width,
                            std::size_t height) {
  MYTOY_LOCK();
  *pitch = (width + 511) / 512 * 512;
  const cudaError_t error = cudaMalloc(pointer, *pitch * height);
  if (Region* region =
          error == cudaSuccess ? device.regions.around(address_of(*pointer)) : nullptr) {
    region->pitch = *pitch;
    region->row_bytes = width;
  }
  return error;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent extent) {
  *box = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned flags) {
  return allocate_memory(pointer, bytes, Space::managed,
                         flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
  return allocate_memory(
      pointer, bytes, Space::pinned,
      flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
  MYTOY_ENTER();
  if (find_stream(device, stream) == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  const cudaError_t error = allocate_any_time(device, pointer, bytes, Space::global);
  if (Region* region = error == cudaSuccess ? device.regions.around(address_of(*pointer)) : nullptr)
    region->is_stream_ordered = true;
  return error;
}

cudaError_t cudaFree(void* pointer) { return release_memory(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return release_memory(pointer, true); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  MYTOY_ENTER();
  if (pointer == nullptr) return cudaSuccess;
  const CodePlace* place = device.here();
  if (to_be_freed(device, pointer, false, place) == nullptr)
    return device.fail(cudaErrorInvalidValue);
  // A graph's memory lasts, for its next launch.
  if (const CUstream_st* stream = find_stream(device, handle); stream != nullptr && stream->capture)
    return cudaSuccess;
  const auto work = [&device, pointer, place] {
    Region* region = to_be_freed(device, pointer, false, place);
    if (region == nullptr) return;
    tell(device.tools, &Tool::host_accesses,
         HostAccess{*region, region->usable, AccessKind::copy_to, place});
    fill_as_unset(pointer_to(region->usable.first), region->usable.bytes);
    free_region(device, *region, place);
  };
  return submit(device, handle, {{}, work, {"free", place, identity_of(device, handle)}});
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  MYTOY_ENTER();
  const Address first = address_of(pointer);
  if (pointer == nullptr || bytes == 0) return device.fail(cudaErrorInvalidValue);
  if (device.regions.around(first) != nullptr ||
      !device.regions.gap_around(first).holds(first, bytes))
    return device.fail(cudaErrorHostMemoryAlreadyRegistered);
  device.regions.add(region_at({first, bytes}, 0, Space::pinned, Origin::registered)).made_at =
      device.here();
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
  MYTOY_LOCK();
  run_everything(device);
  const Region* region = device.regions.around(address_of(pointer));
  if (region == nullptr || region->origin != Origin::registered)
    return device.fail(cudaErrorHostMemoryNotRegistered);
  unregister(device, *region);
  return device.status();
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  MYTOY_ENTER();
  const Region* region = device.regions.around(address_of(on_host));
  if (region == nullptr || region->is_on_device()) return device.fail(cudaErrorInvalidValue);
  *on_device = on_host;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  MYTOY_ENTER();
  const Region* region = device.regions.around(address_of(pointer));
  const bool is_known = region != nullptr && !region->is_freed() &&
                        region->origin != Origin::host_twin &&
                        region->allocated.holds(address_of(pointer));
  *attributes = {};
  attributes->type = !is_known                        ? cudaMemoryTypeUnregistered
                     : region->is_on_device()         ? cudaMemoryTypeDevice
                     : region->space == Space::pinned ? cudaMemoryTypeHost
                                                      : cudaMemoryTypeManaged;
  attributes->device = is_known ? 0 : cudaInvalidDeviceId;
  if (is_known) attributes->devicePointer = const_cast<void*>(pointer);
  if (attributes->type != cudaMemoryTypeDevice)
    attributes->hostPointer = const_cast<void*>(pointer);
  return cudaSuccess;
}

#if CUDART_VERSION < 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, int device,
                                 cudaStream_t stream) {
  return prefetch_managed(pointer, bytes, device, stream);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, cudaMemLocation place,
                                 unsigned /*flags*/, cudaStream_t stream) {
  return prefetch_managed(
      pointer, bytes, place.type == cudaMemLocationTypeDevice ? place.id : cudaCpuDeviceId, stream);
}
#endif
