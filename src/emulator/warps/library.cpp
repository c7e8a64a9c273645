// The C library as a .cu file sees it. language.hpp sends its calls here.
#include <algorithm>
#include <cassert>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "grid.hpp"

using namespace emulator;

namespace {

// Each allocation costs something besides its bytes, on a GPU too.
std::size_t heap_cost(std::size_t bytes) { return std::max<std::size_t>(bytes, 80); }

void* allocate_in_kernel(std::size_t bytes, const void* call_site) {
  if (heap_cost(bytes) > device().limits[cudaLimitMallocHeapSize] - device().heap_bytes)
    return nullptr;
  const Region* region =
      device().regions.allocate(bytes, Space::global, Origin::kernel_heap, call_site);
  if (region == nullptr) return nullptr;
  device().heap_bytes += heap_cost(bytes);
  return region->usable.first;
}

void free_in_kernel(void* pointer, const void* call_site) {
  if (pointer == nullptr) return;
  Region* region = device().regions.around(pointer);
  if (region == nullptr || region->origin != Origin::kernel_heap ||
      region->usable.first != pointer || region->freed_at != nullptr) {
    note_fault({"freed-memory", call_site}, [&]() -> Fault {
      return {
          "wrong free" + in_running_kernel(),
          {{line_of(call_site),
            running_thread_name() + " frees what no kernel allocated, or what is free already"}},
          "Let one thread free each allocation, once."};
    });
    stop_kernel(cudaErrorLaunchFailure);
    return;
  }
  device().heap_bytes -= heap_cost(region->usable.bytes);
  device().regions.free(*region, call_site);
}

void free_on_host(void* pointer, const void* call_site) {
  const Region* region = side == Side::host && device().regions.may_hold(pointer)
                             ? device().regions.around(pointer)
                             : nullptr;
  if (region == nullptr || region->origin == Origin::registered) return;
  note_fault({"freed-memory", call_site}, [&]() -> Fault {
    return {"wrong free",
            {{line_of(call_site), "gives " + region->title() + " to the C library"},
             region->birthplace()},
            "cudaFree undoes cudaMalloc, and cudaFreeHost undoes cudaMallocHost."};
  });
  end_after_fault();
}

bool may_print() {
  static bool has_explained = false;
  if (device().is_exiting && !std::exchange(has_explained, true))
    print_note(std::string("note: the program ended without waiting for kernel ") +
               running.launch->kernel->name +
               ", so what that prints is lost. Call cudaDeviceSynchronize() first.\n");
  return !device().is_exiting && !device().is_muted[running.launch->kernel];
}

}  // namespace

// It counts calls, so that a loop which waits for it ends, and always in the same way.
long long emulator::cycles() {
  static long long count = 0;
  running.fruitless_polls = 0;
  return count += 1000;
}

void emulator::trap() {
  if (in_kernel()) stop_kernel(cudaErrorLaunchFailure);
  std::abort();
}

extern "C" {

int emulator_printf(const char* format, ...) {
  if (in_kernel() && !may_print()) return 0;
  std::va_list arguments;
  va_start(arguments, format);
  const int count = std::vprintf(format, arguments);
  va_end(arguments);
  return count;
}

void emulator_assert_fail(const char* condition, const char* file, unsigned line,
                          const char* function) {
  const Line known = line_in(file, static_cast<int>(line));
  const std::string place =
      known.file != nullptr ? known.name() : file + (':' + std::to_string(line));
  if (!in_kernel()) {
    print_note(place + ": " + function + ": Assertion `" + condition + "' failed.\n");
    if (side == Side::host) finish_at_exit();
    print_faults_even_if_held();
    std::abort();
  }
  print_note(place + ": assertion `" + condition + "` failed" + in_running_kernel() + ", " +
             running_thread_name() + '\n');
  device().sticky_error = cudaErrorAssert;
  running.stops_after_block = true;
  running.thread->statements = 0;  // as if it had returned at once
  end_thread();
}

std::clock_t emulator_clock() { return in_kernel() ? cycles() : std::clock(); }

void* emulator_malloc(std::size_t bytes) {
  return in_kernel() ? allocate_in_kernel(bytes, __builtin_return_address(0)) : std::malloc(bytes);
}

void* emulator_new(std::size_t bytes) {
  return in_kernel() ? allocate_in_kernel(bytes, __builtin_return_address(0))
                     : ::operator new(bytes);
}

void emulator_free(void* pointer) {
  if (in_kernel()) return free_in_kernel(pointer, __builtin_return_address(0));
  free_on_host(pointer, __builtin_return_address(0));
  std::free(pointer);
}

void emulator_delete(void* pointer) {
  if (in_kernel()) return free_in_kernel(pointer, __builtin_return_address(0));
  ::operator delete(pointer);
}
}
