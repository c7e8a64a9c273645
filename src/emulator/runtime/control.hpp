// What a program can ask of the emulator beyond CUDA: to be told what it does, and to set it up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace emulator {

class Tool;

// The tool must live until the program ends.
void add_tool(Tool& tool);

// Blocks and warps start in the order of their numbers, which CUDA does not promise. With this,
// the first two blocks of a grid change places, and so do the first two warps of each block. More
// would stop code that waits for the block before it, which works on a GPU.
void set_swapped_starts(bool are_swapped);

// Only this share of each launch's blocks runs from now on, unless its blocks may cooperate.
void sample_blocks(double share);

bool checks_accesses();
void stop_checking();

// A program that was built for a profile counts all of its work, unless it says otherwise.
void set_profiled(bool is_profiled);

// By the program's host code, on any thread, since its start.
std::int64_t managed_bytes_read_by_host();

// The machine has at most this much memory for the program.
void set_memory_bytes(std::size_t bytes);

// Only these bytes of their allocation may be used, and faults call them `name`.
void narrow_allocation(const void* start, std::size_t bytes, const std::string& name);

// Faults go to standard error, unless they are held for take_faults(). One in host code that ends
// the program is always printed.
void hold_faults();
// The text of those since the last call; empty if there was none.
std::string take_faults();

// At the program's end: runs the work that nothing has waited for. True if there has been a fault.
bool finish_and_find_faults();

// A kernel that has used printf prints nothing from now on.
void mute_kernels_that_printed();

}  // namespace emulator
