#include "usage.hpp"

#include <cstdlib>
#include <sstream>

namespace emulator::ptx {

// The lines for one kernel:
//
//   ptxas info    : Compiling entry function '_Z4walkPi' for 'sm_90'
//   ptxas info    : Function properties for _Z4walkPi
//       512 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
//   ptxas info    : Used 34 registers, used 0 barriers, 512 bytes cumulative stack size
//   ptxas info    : Function properties for _Z4rootPi
//       32 bytes stack frame, 28 bytes spill stores, 28 bytes spill loads
std::map<std::string, Usage> parse_usage(std::string_view text) {
  std::map<std::string, Usage> usages;
  Usage* usage = &usages[""];
  std::string kernel, function;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    const auto has = [&](const char* words) { return line.find(words) != std::string::npos; };
    const auto number_before = [&](const char* words) {
      return std::atoi(&line[line.rfind(' ', line.find(words) - 1)]);
    };
    if (has("entry function '")) {
      const std::size_t start = line.find('\'') + 1;
      usage = &usages[kernel = line.substr(start, line.find('\'', start) - start)];
    }
    if (has("Function properties for ")) function = line.substr(line.rfind(' ') + 1);
    if (has(" bytes stack frame"))
      usages[""].frame_bytes[function] = usage->frame_bytes[function] = std::atoi(line.c_str());
    if (has(" bytes spill loads") && function == kernel) {
      usage->spill_store_bytes = number_before(" bytes spill stores");
      usage->spill_load_bytes = number_before(" bytes spill loads");
    }
    if (has(": Used ")) usage->registers = number_before(" registers");
    if (has(" bytes cumulative stack"))
      usage->stack_bytes = number_before(" bytes cumulative stack");
  }
  return usages;
}

}  // namespace emulator::ptx
