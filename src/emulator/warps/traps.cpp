// Faults that one instruction commits by itself. The compiler's checks call the handlers at the end
// of this file, and what they miss arrives as a signal.
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "fibers.hpp"
#include "grid.hpp"

namespace emulator {
namespace {

void stop(cudaError_t error) {
  if (in_kernel()) stop_kernel(error);
  end_after_fault();
}

// As in "thread 3 reads tile[7]".
Place place_of(const Access& access, const std::string& object) {
  const char* verb = access.code == nullptr         ? " uses "
                     : access.kind >= Access::write ? " writes "
                                                    : " reads ";
  return {current_line(), running_thread_name() + verb + object};
}

bool is_null(const char* address) { return reinterpret_cast<std::uintptr_t>(address) < (1 << 22); }

Fault use_of_host_memory(const Access& access) {
  if (is_null(access.address))
    return {"kernel used a null pointer" + in_running_kernel(),
            {place_of(access, "through it")},
            "Was cudaMalloc called for this pointer, and did it succeed?"};
  return {"kernel used host memory" + in_running_kernel(),
          {place_of(access, "an address that is not the device's")},
          "Look for a pointer to host memory, also inside a struct or as a reference. A kernel may "
          "use only memory from cudaMalloc and its like."};
}

// As in a[threadIdx.x - 1], where an unsigned index goes below 0 and comes out near 2^32.
const Region* region_before_wrapping(Access& access) {
  for (const std::size_t element :
       {access.bytes, std::size_t{4}, std::size_t{8}, std::size_t{12}, std::size_t{16}}) {
    const char* meant = access.address - (element << 32);
    const Region* region = device().regions.around(meant);
    if (region == nullptr || !region->mapped.holds(meant) || region->usable.offset_of(meant) >= 0)
      continue;
    access.address = meant;
    return region;
  }
  return nullptr;
}

bool is_mapped(const char* address) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  return msync(const_cast<char*>(address) - reinterpret_cast<std::uintptr_t>(address) % page, 1,
               MS_ASYNC) == 0;
}

Fault out_of_bounds(const Access& access, const Region& region) {
  const char* where =
      region.usable.offset_of(access.address) < 0 ? ", before the start of " : ", past the end of ";
  return {
      "out of bounds" + in_running_kernel(),
      {place_of(access, region.element_at(access.address, access.bytes) + where + region.title()),
       region.birthplace()},
      region.origin == Origin::dynamic_shared ? "The third value in <<<>>> gives this array's "
                                                "size, in bytes. Check that, and the index."
                                              : "Test the index before using it, as in if (i < n), "
                                                "and check that the array's size counts "
                                                "bytes."};
}

void report_arithmetic(const char* title, const char* what, const char* cure, const void* code) {
  note_fault({"arithmetic", code}, [&]() -> Fault {
    return {title + in_running_kernel(), {{current_line(), running_thread_name() + what}}, cure};
  });
}

void explain_crash(int signal, siginfo_t* info, void* /*context*/) {
  const Region* near =
      side != Side::other && signal != SIGFPE ? device().regions.around(info->si_addr) : nullptr;
  if (in_kernel() && signal == SIGFPE) {
    report_arithmetic("integer division that overflows", " divides the least integer by -1",
                      "Use a wider type.", info->si_addr);
    stop(cudaErrorLaunchFailure);
  }
  if (in_kernel() &&
      Span{running.thread->stack, stack_bytes}.widened(stack_bytes / 4).holds(info->si_addr)) {
    note_fault({"out-of-bounds", nullptr}, []() -> Fault {
      return {"out of bounds: the stack" + in_running_kernel(),
              {{current_line(), running_thread_name() + " goes beyond its stack"}},
              "A thread has 240 KiB here. Look for a huge local array, an index outside one, or "
              "endless recursion."};
    });
    stop(cudaErrorIllegalAddress);
  }
  if (in_kernel() || near != nullptr)
    report_stray_access({static_cast<char*>(info->si_addr), 1, nullptr, Access::read}, near);
  if (side != Side::other) {
    if (const Line line = current_line(); line.file != nullptr)
      print_note(line.name() + ": the host code crashed here\n");
    print_faults_even_if_held();
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_crashes() {
#ifndef MYTOY_SANITIZE  // which reports crashes itself
  alignas(16) static char spare_stack[256 << 10];
  stack_t stack{};
  stack.ss_sp = spare_stack;
  stack.ss_size = sizeof spare_stack;
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = explain_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // it may leave for another stack
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    sigaction(signal, &action, nullptr);
#else
  static_cast<void>(explain_crash);
#endif
}

void report_stray_access(const Access& access, const Region* near) {
  Access meant = access;
  if (const Region* wrapped = near == nullptr ? region_before_wrapping(meant) : nullptr) {
    note_fault({"out-of-bounds", access.code}, [&] { return out_of_bounds(meant, *wrapped); });
  } else if (near == nullptr && !is_null(access.address) && !is_mapped(access.address)) {
    note_fault({"out-of-bounds", access.code}, [&]() -> Fault {
      return {"out of bounds" + in_running_kernel(),
              {place_of(access, "an address that is far from every array")},
              "Look for an index that is huge or negative, or a pointer that was never set."};
    });
  } else if (near == nullptr) {
    note_fault({"host-memory-in-a-kernel", access.code},
               [&] { return use_of_host_memory(access); });
  } else if (!in_kernel() && near->is_on_device()) {
    note_fault({"device-memory-on-the-host", access.code}, [&]() -> Fault {
      return {
          "host code used device memory",
          {place_of(access, near->element_at(access.address, access.bytes)), near->birthplace()},
          near->origin == Origin::variable
              ? "Only kernels may. Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol."
              : "Only kernels may. Copy it with cudaMemcpy, or allocate it with "
                "cudaMallocManaged."};
    });
    // With a GPU, the host gets a variable of its own by that name.
    if (near->origin == Origin::variable && near->mapped.holds(access.address, access.bytes)) {
      device().host_scribbles.try_emplace(const_cast<char*>(access.address), access.address,
                                          access.bytes);
      return print_faults();
    }
  } else if (near->freed_at != nullptr) {
    note_fault({"freed-memory", access.code}, [&]() -> Fault {
      return {"use after free" + in_running_kernel(),
              {place_of(access, near->element_at(access.address, access.bytes)),
               {line_of(near->freed_at), "freed it"}},
              "Free memory after its last use."};
    });
  } else {
    note_fault({"out-of-bounds", access.code}, [&] { return out_of_bounds(access, *near); });
    // A GPU would not notice this one either, so the program goes on.
    if (near->mapped.holds(access.address, access.bytes))
      return in_kernel() ? void() : print_faults();
  }
  stop(cudaErrorIllegalAddress);
}

void report_misaligned(const void* address, std::size_t alignment, const void* code) {
  if (!in_kernel()) return;
  note_fault({"alignment", code}, [&]() -> Fault {
    const Region* region = device().regions.around(address);
    const std::string size = std::to_string(alignment);
    const std::string place =
        region == nullptr
            ? "an address that is no multiple of " + size
            : "byte " + with_commas(region->usable.offset_of(address)) + " of " + region->title();
    return {"misaligned access" + in_running_kernel(),
            {{current_line(), running_thread_name() + " uses " + size + " bytes at " + place}},
            "A value, or a vector such as float4, must start at a multiple of its size. Cast the "
            "array's start and index the result, and take the elements at the ends one by one."};
  });
  stop_kernel(cudaErrorMisalignedAddress);
}

}  // namespace emulator

#ifndef MYTOY_SANITIZE
// NOLINTBEGIN(bugprone-reserved-identifier): the compilers set the names and the layouts
namespace {

struct CheckedPlace {
  const char* file;
  std::uint32_t line, column;
};
struct CheckedType {
  std::uint16_t kind, size_and_sign;
  char name[1];
};
struct AlignmentCheck {
  CheckedPlace place;
  const CheckedType* type;
  unsigned char log_alignment;
};
struct IndexCheck {
  CheckedPlace place;
  const CheckedType *array, *index;
};

}  // namespace

extern "C" {

void __ubsan_handle_type_mismatch_v1(const AlignmentCheck* check, const void* address) {
  emulator::report_misaligned(address, std::size_t{1} << check->log_alignment,
                              __builtin_return_address(0));
}

void __ubsan_handle_divrem_overflow(const void* /*check*/, std::uintptr_t /*dividend*/,
                                    std::uintptr_t /*divisor*/) {
  if (emulator::side == emulator::Side::other) return;
  emulator::report_arithmetic("integer division by zero", " divides by zero",
                              "A GPU gives some number, and no error. Test the divisor first.",
                              __builtin_return_address(0));
  emulator::stop(cudaErrorLaunchFailure);
}

void __ubsan_handle_float_cast_overflow(const void* /*check*/, std::uintptr_t /*value*/) {
  if (!emulator::in_kernel() || !emulator::checks_accesses()) return;
  emulator::report_arithmetic("number that does not fit its integer type", " converts it",
                              "The result here would not be a GPU's. Clamp the number first. A "
                              "cast such as (int)x clamps it to the type's range, on both.",
                              __builtin_return_address(0));
}

void __ubsan_handle_missing_return(const CheckedPlace* place) {
  using namespace emulator;
  note_fault({"missing-returns", place}, [&]() -> Fault {
    return {"function without a return" + in_running_kernel(),
            {{line_in(place->file, static_cast<int>(place->line)),
              running_thread_name() + " comes to the end of this function"}},
            "Return a value on every path, or declare the function void."};
  });
  stop(cudaErrorLaunchFailure);
}

// This sees what the hooks cannot: local arrays, rows of an array, and arrays within a struct.
void __ubsan_handle_out_of_bounds(const IndexCheck* check, std::intptr_t index) {
  using namespace emulator;
  if (!in_kernel() || !checks_accesses()) return;
  note_fault({"out-of-bounds", check}, [&]() -> Fault {
    const bool is_int = check->index->size_and_sign == (5 << 1 | 1);
    return {"out of bounds" + in_running_kernel(),
            {{current_line(), running_thread_name() + " uses the index " +
                                  std::to_string(is_int ? static_cast<int>(index) : index) +
                                  " in an array of type " + check->array->name}},
            "Each index must stay within its own dimension.",
            {},
            true};
  });
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif
