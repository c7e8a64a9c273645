// Runs a kernel when its turn has come, and does what the kernel asks of the runtime.
#include <algorithm>
#include <cstdio>

#include "device.hpp"

namespace emulator {
namespace {

// Each allocation costs something besides its bytes, on a GPU too.
std::size_t heap_cost(std::size_t bytes) { return std::max<std::size_t>(bytes, 80); }

double share_to_run(Device& device, const Launch& launch) {
  const s64 blocks = volume(launch.shape.grid);
  if (launch.kernel->blocks_may_cooperate && !device.samples_any_kernel) return 1;
  const s64 wanted = device.sampled_blocks.value_or(0);
  if (wanted <= 0 || wanted >= blocks) return device.sampled_share;
  print_note_once(device,
                  "--sample skips blocks from here on. So the program's results will be wrong, "
                  "even if its code is right.");
  return 1.0 * wanted / blocks;
}

std::vector<Tool*> watchers_of(const Device& device) {
  std::vector<Tool*> watchers;
  std::copy_if(device.tools.begin(), device.tools.end(), std::back_inserter(watchers),
               std::mem_fn(&Tool::must_watch));
  return watchers;
}

// The launch is known to be sound. It runs again only for a tool that has not watched it before.
void repeat(Device& device, const Launch& launch, Repeats::Done& done) {
  std::vector<Tool*> tools{device.progress};
  for (Tool* watcher : watchers_of(device)) {
    const std::function<void()>& replay = done.replays[watcher];
    replay ? replay() : tools.push_back(watcher);
  }
  if (tools.size() == 1) return;
  if (!device.all_cores.attempt(launch, tools)) Worker(device.regions, device, tools).run(launch);
  for (Tool* tool : tools) done.replays[tool] = tool->replay_of_launch();
}

std::optional<Stop> run_afresh(Device& device, const Launch& launch, std::string key) {
  const std::vector<Tool*> watchers = watchers_of(device);
  const s64 services_before = device.services_given;
  const auto started = std::chrono::steady_clock::now();
  std::optional<Touched> touched = device.all_cores.attempt(launch, device.tools);
  std::optional<Stop> stop;
  if (!touched) {
    stop = device.worker.run(launch);
    touched = device.repeats.take_touched();
  }
  device.all_cores.note_duration(launch, std::chrono::steady_clock::now() - started);
  // Each repeat would have to do such things again.
  touched->must_run_again |= stop || device.services_given != services_before ||
                             !launch.kernel->is_self_contained || launch.shape.is_cooperative;
  if (Repeats::Done* done = device.repeats.note(std::move(key), std::move(*touched))) {
    for (Tool* watcher : watchers) done->replays[watcher] = watcher->replay_of_launch();
  }
  return stop;
}

}  // namespace

void run_kernel(Device& device, Launch launch) {
  launch.swaps_starts = device.swaps_starts;
  launch.sampled_share = share_to_run(device, launch);
  std::string key = key_of(launch);
  if (Repeats::Done* done = device.repeats.find(key)) return repeat(device, launch, *done);

  // The Toolkit's cooperative_groups/details/driver_abi.h has two words there, which start as 0.
  Region* workspace =
      launch.shape.is_cooperative
          ? device.regions.allocate(8, Space::global, Origin::allocated, launch.place)
          : nullptr;
  if (workspace != nullptr) launch.grid_workspace = workspace->usable.first;
  const FaultLog rehearsed = rehearse(device, launch);
  const std::optional<Stop> stop = run_afresh(device, launch, std::move(key));
  if (workspace != nullptr) free_region(device, *workspace, launch.place);
  device.faults.adopt(rehearsed);
  if (!stop) return;
  if (stop->cause != Stop::stray_address ||
      !blame_failed_allocation(device, stop->address, stop->who.place,
                               thread_name(stop->who.thread, launch.shape.block) + ' '))
    report_stop(device.faults, *stop, launch, device.regions);
  device.sticky_error = device.worker.has_failed_assertion ? cudaErrorAssert
                        : stop->cause == Stop::stray_address || stop->cause == Stop::stack_overflow
                            ? cudaErrorIllegalAddress
                        : stop->cause == Stop::misaligned ? cudaErrorMisalignedAddress
                                                          : cudaErrorLaunchFailure;
}

void Device::print(const Launch& launch, const std::string& text) {
  ++services_given;
  if (is_exiting) {
    print_note_once(
        *this, "the program ended without waiting for kernel " + launch.kernel->name.name +
                   ", so the kernel's printed output is lost. Call cudaDeviceSynchronize() first.");
  } else if (!is_muted[launch.kernel]) {
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
}

void Device::assertion_failed(const Worker& running, ThreadAt who, const std::string& condition) {
  print_note(line_of(who.place).name() + ": assertion `" + condition + "` failed" +
             in_kernel(*running.launch, running.block->number) + ", " +
             thread_name(who.thread, running.launch->shape.block) + '\n');
}

Address Device::allocate(std::size_t bytes, const CodePlace* place) {
  ++services_given;
  has_used_heap = true;
  const std::size_t limit = limits[cudaLimitMallocHeapSize];
  const Region* region =
      heap_cost(bytes) > limit - std::min(heap_bytes, limit)
          ? nullptr
          : allocate_region(*this, bytes, Space::global, Origin::kernel_heap, place);
  if (region == nullptr) {
    note_failed_allocation(*this, {place, bytes, true});
    return 0;
  }
  heap_bytes += heap_cost(bytes);
  return region->usable.first;
}

bool Device::release(Address address, const CodePlace* place) {
  ++services_given;
  Region* region = regions.around(address);
  if (region == nullptr || region->origin != Origin::kernel_heap ||
      region->usable.first != address || region->is_freed())
    return false;
  heap_bytes -= heap_cost(region->usable.bytes);
  free_region(*this, *region, place);
  return true;
}

}  // namespace emulator
