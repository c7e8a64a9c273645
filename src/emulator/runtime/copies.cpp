#include "copies.hpp"

#include <cstring>
#include <optional>
#include <utility>

namespace emulator {
namespace {

std::size_t rows_in(cudaExtent extent) { return extent.height * extent.depth; }
std::size_t bytes_in(cudaExtent extent) { return extent.width * rows_in(extent); }

// One side of a copy, once it is known to be sound.
struct Box {
  char* first;
  std::size_t pitch;
  std::size_t slice_bytes;
  std::optional<Space> space;  // none for ordinary (pageable) host memory

  bool is_on_device() const { return space && space != Space::pinned && space != Space::managed; }
  char* row(cudaExtent extent, std::size_t number) const {
    return first + number / extent.height * slice_bytes + number % extent.height * pitch;
  }
};

Fault overrun(Line call, const Region* region, Span span, std::size_t room) {
  const std::string takes = "takes " + counted(static_cast<s64>(span.bytes), "byte");
  const char* cure =
      "The size of a copy is in bytes: the number of elements times sizeof(element). The bytes are "
      "counted from the pointer that you give.";
  if (region == nullptr)
    return {"copy past the end of a host array",
            {{call, takes + ", where the array has " + with_commas(static_cast<s64>(room))}},
            cure};
  return {"copy past the end of " + title_of(*region),
          {{call, takes + ", from byte " + with_commas(region->usable.offset_of(span.first))},
           birthplace_of(*region)},
          cure};
}

Fault copy_after_free(Line call, const Region& region) {
  return {"use after free, in a copy",
          {{call, "uses " + title_of(region)}, {line_of(region.freed_at), "freed it"}},
          cure_for_use_after_free(region)};
}

cudaError_t refuse(Device& device, const char* topic, const std::function<Fault(Line)>& describe,
                   cudaError_t error = cudaErrorInvalidValue) {
  device.report(topic, device.here(), describe);
  return device.fail(error);
}

cudaError_t locate(Device& device, const Rows& rows, cudaExtent extent, Box& box) {
  if (rows.is_symbol && device.symbols.count(rows.first) == 0) {
    const auto describe = [](Line call) -> Fault {
      return {"copy of a symbol that is none",
              {{call, "names no __device__ or __constant__ variable"}},
              "Give the variable itself, without & or quotes. For memory from cudaMalloc, use "
              "cudaMemcpy."};
    };
    return refuse(device, "copies", describe, cudaErrorInvalidSymbol);
  }
  const Address start =
      rows.is_symbol ? device.symbols[rows.first]->usable.first : address_of(rows.first);
  const Region* region = device.regions.around(start);
  if (region == nullptr && device.failed_allocation &&
      blame_failed_allocation(device, start, device.here())) {
    device.faults.print();
    return device.fail(cudaErrorInvalidValue);
  }
  if (start == 0)
    return device.fail(cudaErrorInvalidValue,
                       "One of the pointers is null. Was cudaMalloc called for it?");
  if (rows_in(extent) > 1 && rows.pitch < extent.width)
    return device.fail(
        cudaErrorInvalidPitchValue,
        "A pitch is smaller than the width. The pitch and the width are both in bytes.");
  box = {pointer_to(start + rows.offset), rows.pitch, rows.pitch * rows.rows_per_slice, {}};
  const Span span{address_of(box.first),
                  box.row(extent, rows_in(extent) - 1) - box.first + extent.width};
  const auto describe_overrun = [&](Line call) { return overrun(call, region, span, rows.room); };
  if (region == nullptr)
    return span.bytes <= rows.room ? cudaSuccess : refuse(device, "copies", describe_overrun);

  box.space = region->space;
  if (region->is_freed())
    return refuse(device, "freed-memory",
                  [&](Line call) { return copy_after_free(call, *region); });
  if (region->origin == Origin::host_twin)
    return refuse(device, "device-memory-on-the-host",
                  [&](Line call) { return address_of_variable(call, *region); });
  if (!region->usable.holds(span.first, span.bytes))
    device.report("copies", device.here(), describe_overrun);
  return region->allocated.holds(span.first, span.bytes) ? cudaSuccess
                                                         : device.fail(cudaErrorInvalidValue);
}

// CUDA goes by the pointers where it knows them. So only pageable memory can belie the kind.
cudaError_t require_direction(Device& device, const Box& box, bool said_to_be_on_device,
                              const char* role) {
  if (box.space || !said_to_be_on_device) return cudaSuccess;
  return refuse(device, "copies", [&](Line call) -> Fault {
    return {
        "copy in the wrong direction",
        {{call, std::string("takes its ") + role + " for device memory, but that is host memory"}},
        "The destination comes first, then the source. Check that both agree with the direction of "
        "the copy. Also check that cudaMalloc has set the device pointer."};
  });
}

// False if a stream has freed the memory since the copy was queued.
bool touch(Device& device, const Box& box, cudaExtent extent, const CodePlace* place,
           AccessKind kind) {
  if (!box.space) return true;
  const Region* region = device.regions.around(address_of(box.first));
  if (region == nullptr) return false;
  if (region->is_freed()) {
    device.faults.note({"freed-memory", place},
                       [&] { return copy_after_free(line_of(place), *region); });
    return false;
  }
  for (std::size_t row = 0; row < rows_in(extent); ++row) {
    const Span span{address_of(box.row(extent, row)), extent.width};
    if (region->usable.holds(span.first, span.bytes))
      tell(device.tools, &Tool::host_accesses, HostAccess{*region, span, kind, place});
  }
  return true;
}

void tell_of_copy(Device& device, const Box& to, const Box& from, cudaExtent extent,
                  const CodePlace* place) {
  const Region* source = from.space ? device.regions.around(address_of(from.first)) : nullptr;
  const Region* target = to.space ? device.regions.around(address_of(to.first)) : nullptr;
  for (std::size_t row = 0; row < rows_in(extent); ++row) {
    const Span span{address_of(from.row(extent, row)), extent.width};
    if (source == nullptr || source->usable.holds(span.first, span.bytes))
      tell(device.tools, &Tool::copies,
           Copy{span, address_of(to.row(extent, row)), source, target, place});
  }
}

void move_rows(const Box& to, const Box& from, cudaExtent extent) {
  for (std::size_t row = 0; row < rows_in(extent); ++row)
    std::memmove(to.row(extent, row), from.row(extent, row), extent.width);
}

void fill_row(char* row, std::size_t bytes, Filler filler) {
  std::memset(row, static_cast<int>(filler.value), bytes);
  for (std::size_t at = 0; filler.bytes > 1 && at < bytes; at += filler.bytes)
    std::memcpy(row + at, &filler.value, filler.bytes);
}

// Which copies make the host wait is set out in "API synchronization behavior" in the runtime's
// manual.
cudaError_t queue_copy(Device& device, const Box& to, Box from, cudaExtent extent, Timing timing) {
  const CUstream_st* stream = find_stream(device, timing.stream);
  if (stream == nullptr) return device.fail(cudaErrorInvalidResourceHandle);
  const auto direction = static_cast<Operation::Direction>((from.is_on_device() ? 2 : 0) +
                                                           (to.is_on_device() ? 1 : 0));
  // Pageable input is set aside at once, and may reach the device after the call has returned.
  const bool staged = !from.space && to.is_on_device() && !stream->capture;
  std::shared_ptr<char[]> held;
  if (staged) {
    if (const auto error = timing.async ? cudaSuccess : wait_for_stream(device, timing.stream))
      return error;
    held.reset(new (std::nothrow) char[bytes_in(extent)]);
    if (held == nullptr) end_for_want_of_memory(device, device.here());
    ask_for_huge_pages({address_of(held.get()), bytes_in(extent)});
    const Box packed{held.get(), extent.width, extent.width * extent.height, {}};
    move_rows(packed, std::exchange(from, packed), extent);
  }

  const CodePlace* place = device.here();
  const auto work = [=, &device, held = std::move(held)] {
    if (!touch(device, from, extent, place, AccessKind::copy_from) ||
        !touch(device, to, extent, place, AccessKind::copy_to))
      return;
    tell_of_copy(device, to, from, extent, place);
    move_rows(to, from, extent);
  };
  const Operation operation{"copy",
                            place,
                            identity_of(device, timing.stream),
                            {},
                            bytes_in(extent),
                            direction,
                            !to.space || !from.space};
  if (const auto error = submit(device, timing.stream, {{}, work, operation})) return error;
  const bool within_host = !to.is_on_device() && to.space != Space::managed &&
                           !from.is_on_device() && from.space != Space::managed;
  const bool waits = timing.async ? !to.space || within_host || (!from.space && !staged)
                                  : !staged && direction != Operation::within_device;
  return waits && !stream->capture ? wait_for_stream(device, timing.stream) : cudaSuccess;
}

}  // namespace

cudaError_t copy(const Rows& to, const Rows& from, cudaExtent extent, cudaMemcpyKind kind,
                 Timing timing) {
  MYTOY_ENTER();
  if (read_as<unsigned>(&kind) > cudaMemcpyDefault)
    return device.fail(cudaErrorInvalidMemcpyDirection);
  if (bytes_in(extent) > 0) {
    Box target{};
    Box source{};
    if (const auto error = locate(device, to, extent, target)) return error;
    if (const auto error = locate(device, from, extent, source)) return error;
    const bool both = kind == cudaMemcpyDeviceToDevice;
    if (const auto error = require_direction(device, target, both || kind == cudaMemcpyHostToDevice,
                                             "destination"))
      return error;
    if (const auto error =
            require_direction(device, source, both || kind == cudaMemcpyDeviceToHost, "source"))
      return error;
    if (const auto error = queue_copy(device, target, source, extent, timing)) return error;
  }
  if (!timing.async) tell(device.tools, &Tool::host_waits);
  return cudaSuccess;
}

cudaError_t fill(const Rows& to, Filler filler, cudaExtent extent, Timing timing) {
  MYTOY_ENTER();
  if (bytes_in(extent) == 0) return cudaSuccess;
  Box box{};
  if (const auto error = locate(device, to, extent, box)) return error;
  if (const auto error = require_direction(device, box, true, "destination")) return error;
  const CodePlace* place = device.here();
  const auto work = [=, &device] {
    // A benchmark may set a large array before each launch, to empty the caches.
    const std::string key =
        "memset " + key_from(box.first, box.pitch, box.slice_bytes, extent, filler);
    const bool is_done = device.repeats.find(key) != nullptr;
    if (!touch(device, box, extent, place, AccessKind::copy_to)) return;
    for (std::size_t row = 0; row < rows_in(extent) && !is_done; ++row)
      fill_row(box.row(extent, row), extent.width, filler);
    device.repeats.note(key, {{{device.regions.around(address_of(box.first)), true}}});
  };
  Operation operation{"memset", place, identity_of(device, timing.stream)};
  operation.bytes_set = bytes_in(extent);
  if (const auto error = submit(device, timing.stream, {{}, work, operation})) return error;
  return timing.async || box.is_on_device() ? cudaSuccess : wait_for_stream(device, timing.stream);
}

}  // namespace emulator
