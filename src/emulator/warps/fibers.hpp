// Stacks for a kernel's threads, and switching among them without the system's help.
#pragma once

#include <cstddef>

// Saves the registers on this stack and its pointer in `from`, and goes on where `to` left off.
extern "C" void emulator_switch(void** from, void* to) asm("emulator_switch");

namespace emulator {

constexpr std::size_t stack_bytes = 256 << 10;

// Stacks are known by their lowest address. None if memory has run out.
char* take_stack();
void give_back_stack(char* stack);
void give_back_all_stacks();

// What to switch to, so that `entry` runs on `stack`. It must never return.
void* start_on(char* stack, void (*entry)());

}  // namespace emulator
