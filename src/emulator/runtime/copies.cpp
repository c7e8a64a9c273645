// Copying and setting memory.
#include <cstring>
#include <optional>
#include <utility>

#include "device.hpp"

namespace emulator {
namespace {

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

std::size_t rows_in(cudaExtent extent) { return extent.height * extent.depth; }
std::size_t bytes_in(cudaExtent extent) { return extent.width * rows_in(extent); }

void report_overrun(const Region* region, const char* first, std::size_t bytes, std::size_t room) {
  report_call("copies", [&](const Line& call) -> Fault {
    const auto count = static_cast<std::int64_t>(bytes);
    const char* cure =
        "A size counts bytes, from the pointer that is given: elements times sizeof(element).";
    if (region == nullptr)
      return {"copy past the end of a host array",
              {{call, "takes " + counted(count, "byte") + ", where the array has " +
                          with_commas(static_cast<std::int64_t>(room))}},
              cure};
    return {"copy past the end of " + region->title(),
            {{call, "takes " + counted(count, "byte") + ", from byte " +
                        with_commas(region->usable.offset_of(first))},
             region->birthplace()},
            cure};
  });
}

Fault copy_after_free(const Line& call, const Region& region) {
  return {"use after free, in a copy",
          {{call, "uses " + region.title()}, {line_of(region.freed_at), "freed it"}},
          "Free memory after its last use."};
}

cudaError_t locate(const Rows& rows, cudaExtent extent, Box& box) {
  const Region* region = device().regions.around(rows.first);
  const bool is_variable = region != nullptr && region->origin == Origin::variable;
  if (rows.is_symbol && !(is_variable && region->usable.first == rows.first)) {
    report_call("copies", [](const Line& call) -> Fault {
      return {"copy of a symbol that is none",
              {{call, "names no __device__ or __constant__ variable"}},
              "Give the variable itself, without & or quotes. For memory from cudaMalloc, use "
              "cudaMemcpy."};
    });
    return fail(cudaErrorInvalidSymbol);
  }
  if (rows.first == nullptr) return fail(cudaErrorInvalidValue);
  if (rows_in(extent) > 1 && rows.pitch < extent.width) return fail(cudaErrorInvalidPitchValue);
  box = {static_cast<char*>(const_cast<void*>(rows.first)) + rows.offset,
         rows.pitch,
         rows.pitch * rows.rows_per_slice,
         {}};
  const std::size_t reach = box.row(extent, rows_in(extent) - 1) - box.first + extent.width;
  if (region == nullptr) {
    if (reach <= rows.room) return cudaSuccess;
    report_overrun(nullptr, box.first, reach, rows.room);
    return fail(cudaErrorInvalidValue);
  }

  box.space = region->space;
  if (region->freed_at != nullptr) {
    report_call("freed-memory", [&](const Line& call) { return copy_after_free(call, *region); });
    return fail(cudaErrorInvalidValue);
  }
  if (is_variable && region->is_on_device() && !rows.is_symbol && !region->host_has_address) {
    report_call("device-memory-on-the-host",
                [&](const Line& call) { return address_of_variable(call, *region); });
    return fail(cudaErrorInvalidValue);
  }
  if (!region->usable.holds(box.first, reach)) report_overrun(region, box.first, reach, 0);
  return region->allocated.holds(box.first, reach) ? cudaSuccess : fail(cudaErrorInvalidValue);
}

// CUDA goes by the pointers where it knows them. So only pageable memory can belie the kind.
cudaError_t require_direction(const Box& box, bool said_to_be_on_device, const char* role) {
  if (box.space || !said_to_be_on_device) return cudaSuccess;
  report_call("copies", [&](const Line& call) -> Fault {
    return {
        "copy in the wrong direction",
        {{call, std::string("takes its ") + role + " for device memory, but that is host memory"}},
        "The destination comes first, then the source. Check them against the direction, and that "
        "cudaMalloc has set the pointer."};
  });
  return fail(cudaErrorInvalidValue);
}

// False if a stream has freed the memory since the copy was queued.
bool touch(const Box& box, cudaExtent extent, const void* call_site, Access::Kind kind) {
  if (!box.space) return true;
  const Region* region = device().regions.around(box.first);
  if (region == nullptr) return false;
  if (region->freed_at != nullptr) {
    note_fault({"freed-memory", call_site},
               [&] { return copy_after_free(line_of(call_site), *region); });
    return false;
  }
  for (std::size_t row = 0; row < rows_in(extent); ++row)
    tell(&Watcher::accessed, Access{box.row(extent, row), extent.width, call_site, kind});
  return true;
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
cudaError_t queue_copy(const Box& to, Box from, cudaExtent extent, Timing timing) {
  const CUstream_st* stream = find_stream(timing.stream);
  if (stream == nullptr) return fail(cudaErrorInvalidResourceHandle);
  const auto direction =
      static_cast<cudaMemcpyKind>((from.is_on_device() ? 2 : 0) + (to.is_on_device() ? 1 : 0));
  // Pageable input is set aside at once, and may reach the device after the call has returned.
  const bool staged = !from.space && to.is_on_device() && !stream->capture;
  std::shared_ptr<char[]> held;
  if (staged) {
    if (const auto error = timing.async ? cudaSuccess : wait_for_stream(timing.stream))
      return error;
    held.reset(new char[bytes_in(extent)]);
    const Box packed{held.get(), extent.width, extent.width * extent.height, {}};
    move_rows(packed, std::exchange(from, packed), extent);
  }

  const void* call_site = device().call_site;
  const bool whole_to_host = direction == cudaMemcpyDeviceToHost && rows_in(extent) == 1;
  const auto work = [=, held = std::move(held)] {
    if (touch(from, extent, call_site,
              whole_to_host ? Access::copy_to_host_from : Access::copy_from) &&
        touch(to, extent, call_site, Access::copy_to))
      move_rows(to, from, extent);
  };
  if (const auto error =
          submit(timing.stream,
                 {{}, work, {"copy", call_site, timing.stream, {}, bytes_in(extent), direction}}))
    return error;
  const bool within_host = !to.is_on_device() && to.space != Space::managed &&
                           !from.is_on_device() && from.space != Space::managed;
  const bool waits = timing.async ? !to.space || within_host || (!from.space && !staged)
                                  : !staged && direction != cudaMemcpyDeviceToDevice;
  return waits && !stream->capture ? wait_for_stream(timing.stream) : cudaSuccess;
}

}  // namespace

Fault address_of_variable(const Line& call, const Region& variable) {
  return {"host code used device memory",
          {{call, "takes the address of " + variable.title()}, variable.birthplace()},
          "To the host, the name of a __device__ variable is not its address on the device. Use "
          "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress."};
}

cudaError_t copy(const Rows& to, const Rows& from, cudaExtent extent, cudaMemcpyKind kind,
                 Timing timing) {
  MYTOY_ENTER();
  if (bytes_in(extent) > 0) {
    Box target{};
    Box source{};
    if (const auto error = locate(to, extent, target)) return error;
    if (const auto error = locate(from, extent, source)) return error;
    const bool both = kind == cudaMemcpyDeviceToDevice;
    if (const auto error =
            require_direction(target, both || kind == cudaMemcpyHostToDevice, "destination"))
      return error;
    if (const auto error =
            require_direction(source, both || kind == cudaMemcpyDeviceToHost, "source"))
      return error;
    if (const auto error = queue_copy(target, source, extent, timing)) return error;
  }
  if (!timing.async) notify(&Observer::host_waits);
  return cudaSuccess;
}

cudaError_t fill(const Rows& to, Filler filler, cudaExtent extent, Timing timing) {
  MYTOY_ENTER();
  if (bytes_in(extent) == 0) return cudaSuccess;
  Box box{};
  if (const auto error = locate(to, extent, box)) return error;
  if (const auto error = require_direction(box, true, "destination")) return error;
  const void* call_site = device().call_site;
  const auto work = [=] {
    if (!touch(box, extent, call_site, Access::copy_to)) return;
    for (std::size_t row = 0; row < rows_in(extent); ++row)
      fill_row(box.row(extent, row), extent.width, filler);
  };
  if (const auto error = submit(timing.stream, {{}, work, {"memset", call_site, timing.stream}}))
    return error;
  return timing.async || box.is_on_device() ? cudaSuccess : wait_for_stream(timing.stream);
}

}  // namespace emulator
