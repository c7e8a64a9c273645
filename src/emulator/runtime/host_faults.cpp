// Faults that host code commits by itself. The compiler's checks call the handlers at the end of
// this file, and what they miss arrives as a signal.
#include <csignal>
#include <cstdlib>

#include "device.hpp"

using namespace emulator;

namespace {

[[maybe_unused]] void explain_crash(int signal, siginfo_t* info, void* /*context*/) {
  if (Device* device = device_of_this_thread) {
    const Region* near =
        signal == SIGFPE ? nullptr : device->regions.around(address_of(info->si_addr));
    if (near != nullptr) report_host_stray(*device, *near, {address_of(info->si_addr), 1}, "uses");
    const CodePlace* place = device->here();
    const bool is_explained =
        signal == SIGSEGV && blame_failed_allocation(*device, address_of(info->si_addr), place);
    report_unseen_errors(*device);
    tell(device->tools, &Tool::program_ends);
    device->faults.print_even_if_held();
    if (is_explained) device->faults.end_program();
    if (const Line line = line_of(place); line.file != nullptr)
      print_note(line.name() + ": the host code crashed here\n");
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

[[noreturn]] void end_after(Device& device, const char* topic,
                            const std::function<Fault(Line)>& describe) {
  const Entry entry;
  device.report(topic, device.here(), describe);
  device.faults.end_program();
}

}  // namespace

void emulator::catch_crashes() {
#ifndef MYTOY_SANITIZE  // which reports crashes itself
  alignas(16) static char spare_stack[256 << 10];
  stack_t stack{};
  stack.ss_sp = spare_stack;
  stack.ss_size = sizeof spare_stack;
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = explain_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    sigaction(signal, &action, nullptr);
#endif
}

// The program goes on where it would beside a GPU.
void emulator::report_host_stray(Device& device, const Region& near, Span span, const char* verb) {
  const CodePlace* place = device.here();
  device.report(topic_of_stray(near, false), place, [&](Line /*line*/) {
    return describe_stray({place, std::string("the host ") + verb + ' ', "", span}, near);
  });
  const bool has_memory =
      !near.is_on_device() && !near.is_freed() && near.mapped.holds(span.first, span.bytes);
  if (!has_memory && near.origin != Origin::host_twin) device.faults.end_program();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers set the names and the layouts
extern "C" {

// ../driver sends a .cu file's calls of free and assert to these two.
void emulator_free(void* pointer) {
  Device* device = device_of_this_thread;
  if (device == nullptr || !device->regions.may_hold(address_of(pointer)))
    return std::free(pointer);
  const Entry entry;
  const Region* region = device->regions.around(address_of(pointer));
  if (region == nullptr || region->origin == Origin::registered) return std::free(pointer);
  end_after(*device, "freed-memory", [&](Line call) -> Fault {
    return {"wrong free",
            {{call, "gives " + title_of(*region) + " to the C library"}, birthplace_of(*region)},
            "Use cudaFree for memory from cudaMalloc, and cudaFreeHost for memory from "
            "cudaMallocHost."};
  });
}

void emulator_assert_fail(const char* condition, const char* file, unsigned line,
                          const char* function) {
  print_note(file + (':' + std::to_string(line)) + ": " + function + ": Assertion `" + condition +
             "' failed.\n");
  if (device_of_this_thread != nullptr) finish_at_exit();
  Entry().device.faults.print_even_if_held();
  std::abort();
}

#ifndef MYTOY_SANITIZE
void __ubsan_handle_divrem_overflow(const void* /*check*/, std::uintptr_t /*dividend*/,
                                    std::uintptr_t /*divisor*/) {
  if (device_of_this_thread == nullptr) return;
  end_after(*device_of_this_thread, "arithmetic", [](Line line) -> Fault {
    return {"integer division by zero",
            {{line, "the host divides by zero"}},
            "Test the divisor first."};
  });
}

void __ubsan_handle_missing_return(const void* /*check*/) {
  end_after(the_device(), "missing-returns", [](Line line) -> Fault {
    return {"function without a return",
            {{line, "the host comes to the end of this function"}},
            "Return a value on every path, or declare the function void."};
  });
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier)
