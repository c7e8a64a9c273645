// From the addresses that a warp's lanes give to the host's memory.
#include "instructions/lanewise.hpp"
#include "worker.hpp"

namespace emulator {
namespace {

void find_shared(Worker& worker, u32 slot, WarpAccess& access) {
  const Kernel& kernel = *worker.launch->kernel;
  if (slot >= kernel.shared_offsets.size() || kernel.shared_offsets[slot] < 0) return;
  access.region =
      slot == dynamic_shared_slot ? &worker.dynamic_shared : &kernel.module->shared_variable(slot);
  access.first = address_of(worker.block->shared_memory.data()) + kernel.shared_offsets[slot];
}

void find_local(Worker& worker, u32 slot, WarpAccess& access) {
  const Frame* frame = worker.path.frame;
  while (frame != nullptr && frame->depth != slot) frame = frame->caller;
  if (frame == nullptr) return;
  Region& region = worker.local_frame;
  region.space = Space::local;
  region.usable = {local_window + start_in_slot(slot), frame->code.local_bytes};
  region.mapped = region.usable.widened(margin_bytes);
  access.region = &region;
  access.first = address_of(frame->locals);
  access.lane_stride = frame->code.local_bytes;
}

void find_global(Worker& worker, Address address, WarpAccess& access) {
  if (worker.generation_of_recent != worker.regions.generation()) {
    worker.generation_of_recent = worker.regions.generation();
    worker.recent_regions = {};
  }
  const Region*& recent = worker.recent_regions[(address >> 24) % worker.recent_regions.size()];
  if (recent == nullptr || !recent->reserved.holds(address))
    recent = worker.regions.around(address);
  access.region = recent;
  if (recent != nullptr) access.first = recent->usable.first;
}

void find_first(Worker& worker, Address address, WarpAccess& access) {
  access.region = nullptr;
  access.lane_stride = 0;
  if (window_of(address) == shared_window) {
    find_shared(worker, slot_of(address), access);
  } else if (window_of(address) == local_window) {
    find_local(worker, slot_of(address), access);
  } else if (window_of(address) == parameter_window) {
    access.region = &worker.parameters;
    access.first = address_of(worker.launch->parameters.data());
  } else {
    find_global(worker, address, access);
  }
}

[[noreturn]] void stop_access(const Worker& worker, Stop::Cause cause, const WarpAccess& access,
                              Address address) {
  Stop stop = worker.stop_at(cause, *access.op, access.lanes);
  stop.address = address;
  if (access.region != nullptr) stop.near = *access.region;
  throw Stop(stop);
}

// Sets the offsets, and the lanes that are inside the region and aligned. The other lanes get an
// offset within the region too, so that a load need not tell them apart.
MYTOY_INLINE void find_inside(const PerLane<Address>& addresses, Lanes lanes, WarpAccess& access) {
  const Span usable = access.region->usable;
  const u64 bytes = access.op->bytes;
  const u64 last = usable.bytes - bytes;
  // The top bit is set if the offset is outside.
  const auto sign_of = [&](u64 offset) { return offset | (last - offset); };
  alignas(32) PerLane<u64> offsets;
  u64 signs = 0, address_bits = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    offsets[lane] = addresses[lane] - usable.first;
    signs |= sign_of(offsets[lane]);
    address_bits |= addresses[lane];
  }
  if ((signs >> 63 | (address_bits & (bytes - 1))) != 0) {
    for (int lane = 0; lane < warp_size; ++lane) {
      if ((sign_of(offsets[lane]) >> 63 | (addresses[lane] & (bytes - 1))) != 0)
        lanes &= ~lane_bits[lane];
    }
    for (const int lane : EachLane{~lanes}) offsets[lane] = offsets[first_lane(lanes)];
  }
  copy_lanes(access.offsets.data(), offsets);
  access.lanes = lanes;

  u64 patterns = 0;
  const auto compare_lanes = [&](int first, int count) {
    for (int lane = first; lane < first + count; ++lane) {
      const u64 step = addresses[lane] - addresses[lane - 1];
      patterns |= (-u64{step == bytes} & wide_lane_bits[lane]) |
                  (-u64{step == 0} & wide_lane_bits[lane] << warp_size);
    }
  };
  // Two loops, whose lengths suit the vectors.
  compare_lanes(1, 28);
  compare_lanes(28, 4);
  access.neighbours = static_cast<Lanes>(patterns) & lanes & lanes << 1;
  access.repeats = static_cast<Lanes>(patterns >> warp_size) & lanes & lanes << 1;
}

}  // namespace

bool find_region(Worker& worker, const PerLane<Address>& addresses, Lanes lanes,
                 WarpAccess& access) {
  const int lane = first_lane(lanes);
  const Address address = addresses[lane];
  const unsigned bytes = access.op->bytes;
  access.lanes = lane_bits[lane];
  access.neighbours = access.repeats = 0;
  find_first(worker, address, access);
  const Region* region = access.region;
  if ((address & (bytes - 1)) != 0) stop_access(worker, Stop::misaligned, access, address);
  if (region == nullptr || region->is_freed() || region->origin == Origin::host_twin ||
      !region->mapped.holds(address, bytes))
    stop_access(worker, Stop::stray_address, access, address);
  if (region->usable.holds(address, bytes)) {
    with_best_vectors<find_inside>()(addresses, lanes, access);
    return true;
  }
  access.offsets.fill(address - region->usable.first);
  if (region->space >= Space::shared) {
    fill_as_unset(worker.nowhere.data(), worker.nowhere.size());
    access.first = address_of(worker.nowhere.data()) - access.offsets[0];
    access.lane_stride = 0;
  }
  return false;
}

std::array<char, 32> WarpAccess::stored_by(int lane) const {
  std::array<char, 32> bytes{};
  const std::size_t each = op->bytes / (op->source_count - 1);
  for (int i = 1; i < op->source_count; ++i) {
    const u64 value = get_lane(registers, op->sources[i], lane);
    std::memcpy(&bytes[(i - 1) * each], &value, each);
  }
  return bytes;
}

}  // namespace emulator
