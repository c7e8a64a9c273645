// A program that a course's own script runs must not pass after a fault, whatever main() returns.
#include <unistd.h>

#include <cstdio>

#include "emulator/runtime/control.hpp"

namespace {

// With this priority it comes last, after a profile is written.
__attribute__((destructor(101))) void fail_after_fault() {
  if (!emulator::finish_and_find_faults()) return;
  std::fflush(nullptr);
  _exit(1);
}

}  // namespace
