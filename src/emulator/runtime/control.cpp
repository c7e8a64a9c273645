#include "control.hpp"

#include <algorithm>
#include <utility>

#include "device.hpp"

namespace emulator {

void add_tool(Tool& tool) { the_device().tools.push_back(&tool); }
void set_swapped_starts(bool are_swapped) { the_device().swaps_starts = are_swapped; }
void sample_blocks(double share) { the_device().sampled_share = share; }
bool checks_accesses() { return !the_device().checks.empty(); }
void set_profiled(bool is_profiled) { tell(the_device().tools, &Tool::counting_set, is_profiled); }
std::int64_t managed_bytes_read_by_host() { return the_device().managed_bytes_read; }
void set_memory_bytes(std::size_t bytes) {
  the_device().machine_bytes = std::min(the_device().machine_bytes, bytes);
}
void hold_faults() { the_device().faults.hold(); }
std::string take_faults() { return the_device().faults.take_held(); }

bool finish_and_find_faults() {
  if (device_of_process == nullptr) return false;
  finish_at_exit();
  return the_device().faults.has_faults();
}

void stop_checking() {
  Device& device = the_device();
  for (Tool* check : std::exchange(device.checks, {})) {
    device.tools.erase(std::find(device.tools.begin(), device.tools.end(), check));
    delete check;
  }
  device.regions.watch_all(false);
}

void narrow_allocation(const void* start, std::size_t bytes, const std::string& name) {
  Device& device = the_device();
  Region& region = *device.regions.around(address_of(start));
  tell(device.tools, &Tool::region_changed, region);
  region.usable = {address_of(start), bytes};
  region.name = name;
  region.made_at = nullptr;
  region.belongs_to_harness = true;
}

void mute_kernels_that_printed() {
  for (auto& [kernel, is_muted] : the_device().is_muted) is_muted = true;
}

}  // namespace emulator
