// ../driver sends a .cu file's readings of the host's clocks here.
#include <sys/time.h>

#include <chrono>
#include <ctime>

#include "device.hpp"

namespace {

void note_reading() {
  emulator::Device* device = emulator::device_of_this_thread;
  if (device == nullptr || device->checks.empty()) return;
  const std::lock_guard turn(device->turn);
  // With several threads, a reading may have nothing to do with the last launch.
  if (device->threads.size() > 1) tell(device->tools, &emulator::Tool::host_queries);
  tell(device->tools, &emulator::Tool::host_reads_clock, device->here());
}

}  // namespace

extern "C" {

std::clock_t emulator_clock() {
  note_reading();
  return std::clock();
}
int emulator_clock_gettime(clockid_t clock, timespec* time) {
  note_reading();
  return clock_gettime(clock, time);
}
int emulator_gettimeofday(timeval* time, void* zone) {
  note_reading();
  return gettimeofday(time, zone);
}
int emulator_timespec_get(timespec* time, int base) {
  note_reading();
  return timespec_get(time, base);
}

double emulator_omp_get_wtime() {
  note_reading();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A time_point is returned just as its count is.
std::int64_t emulator_steady_now() {
  note_reading();
  return std::chrono::steady_clock::now().time_since_epoch().count();
}
std::int64_t emulator_system_now() {
  note_reading();
  return std::chrono::system_clock::now().time_since_epoch().count();
}
}
