// The device's life.
#include "device.hpp"

#include <cstdlib>

#include "emulator/tools/timing/timer.hpp"
#include "emulator/tools/tools.hpp"

using namespace emulator;

// mylab sets the variables, for its options --no-check, --sample and --follow, and for grading.
Device::Device() : progress(new_progress_notes(*this)), machine_bytes(memory_of_machine()) {
  if (std::getenv("MYTOY_NO_CHECK") == nullptr)
    checks = {new_race_check(faults), new_memory_check(faults, regions)};
  if (const char* blocks = std::getenv("MYTOY_SAMPLE"))
    sampled_blocks = std::strtol(blocks, nullptr, 10);
  samples_any_kernel = std::getenv("MYTOY_SAMPLE_ANY_KERNEL") != nullptr;
  tools = checks;
  tools.insert(tools.end(), {new_barrier_check(faults), new_clock_check(faults), progress, &repeats,
                             &the_timer()});
  if (const char* most = std::getenv("MYTOY_MOST_INSTRUCTIONS"))
    tools.push_back(new_instruction_limit(faults, std::strtoll(most, nullptr, 10)));
  if (const char* choice = std::getenv("MYTOY_FOLLOW")) tools.push_back(new_follower(choice));
  faults.before_first_fault = [this] { report_unseen_errors(*this); };
  device_of_process = device_of_this_thread = this;
  catch_crashes();
  std::atexit(finish_at_exit);
}

void Device::report(const char* topic, const CodePlace* call,
                    const std::function<Fault(Line)>& describe) {
  faults.note({topic, call}, [&] { return describe(line_of(call)); });
  faults.print();
}

Device& emulator::the_device() {
  static auto* const only = new Device;
  return *only;
}

// Work that nothing waited for may race with what the host did meanwhile.
void emulator::finish_at_exit() {
  MYTOY_LOCK();
  if (device.is_running_tasks || device.is_exiting) return device.faults.print();
  device.is_exiting = true;
  run_everything(device);
  report_unseen_errors(device);
  tell(device.tools, &Tool::program_ends);
  device.faults.print();
  if (device.sums_up && device.work_queued > 0 && !device.faults.has_faults() &&
      std::getenv("MYTOY_PROFILE") == nullptr)
    print_note(std::string("note: this ran on the CPU back end") +
               (device.checks.empty() ? ", without its checks" : ", whose checks found no fault") +
               ". A time from the host's clock says nothing of a GPU. For an estimate, use mylab "
               "profile.\n");
}

void emulator::end_for_want_of_gpu(Device& device, const std::string& what) {
  const std::string line = line_of(device.here()).name();
  run_everything(device);  // which may have a fault, or print
  print_note((line.empty() ? "" : line + ": ") + what +
             " needs a GPU: the CPU back end lacks it\n");
  leave_outcome("needs-gpu");
  device.faults.end_program();
}

void emulator::print_note_once(Device& device, const std::string& text) {
  if (device.notes_printed.insert(text).second) print_note("note: " + text + '\n');
}

cudaError_t cudaDeviceSynchronize() {
  tell(Entry().device.tools, &Tool::host_waits);
  MYTOY_ENTER();
  for (CUgraph_st* capture : device.captures)
    spoil(device, *capture, cudaErrorStreamCaptureUnsupported);
  if (!device.captures.empty()) return cudaErrorStreamCaptureUnsupported;
  run_everything(device);
  return device.status();
}

cudaError_t cudaDeviceReset() {
  MYTOY_LOCK();
  run_everything(device);
  device.sticky_error = this_thread(device).last_error = cudaSuccess;
  while (!device.streams.empty()) cudaStreamDestroy(*device.streams.begin());
  while (!device.events.empty()) cudaEventDestroy(*device.events.begin());
  reset_memory(device);
  device.repeats.forget_all();
  return cudaSuccess;
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif
