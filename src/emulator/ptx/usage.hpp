// What the assembler gives each kernel. PTX itself has no limit on registers, and no stack.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace emulator::ptx {

struct Usage {
  int registers = 0;                  // of a thread
  std::size_t stack_bytes = 0;        // of a thread, as far as the assembler can tell
  std::size_t spill_store_bytes = 0;  // in the kernel's code, and not in a run of it
  std::size_t spill_load_bytes = 0;
  std::map<std::string, std::size_t> frame_bytes = {};  // of the kernel and of what it calls
};

// From the lines that `ptxas -v` prints, by the kernels' names in the PTX. The empty name has
// the frames of all functions, because with -rdc the assembler does not know who calls them.
std::map<std::string, Usage> parse_usage(std::string_view text);

}  // namespace emulator::ptx
