#include "measure/profiling.hpp"

#include <cuda_runtime.h>

#ifdef MYTOY_EMULATOR
#include <cstdlib>

#include "common/arithmetic.hpp"
#include "emulator/control.hpp"

std::optional<toy::Step> toy::step_to_profile() {
  const char* name = std::getenv("MYTOY_PROFILE_STEP");
  return name == nullptr ? std::nullopt : named(all_steps, name);
}

void toy::set_profiled(bool is_profiled) { emulator::set_profiled(is_profiled); }
#else
std::optional<toy::Step> toy::step_to_profile() { return std::nullopt; }
void toy::set_profiled(bool /*is_profiled*/) {}
#endif
