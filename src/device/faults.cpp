#include "device/faults.hpp"

#include <cuda_runtime.h>

#ifdef MYTOY_EMULATOR
#include "emulator/control.hpp"

void toy::collect_faults(bool look) {
  emulator::hold_faults();
  if (!look) emulator::stop_checking();
}

bool toy::looks_for_faults() { return emulator::checks_accesses(); }

std::string toy::take_faults() {
  const std::string text = emulator::take_faults();
  return text.substr(0, text.rfind('\n'));
}
#else
void toy::collect_faults(bool /*look*/) {}
bool toy::looks_for_faults() { return false; }
std::string toy::take_faults() { return ""; }
#endif
