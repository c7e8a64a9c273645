// What translated code asks of the emulator. Programs do not use these names themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/vectors.hpp"

namespace emulator {

// What a running thread reads besides memory. It is constant for as long as the thread can tell.
struct ThreadState {
  uint3 thread_index, block_index, block_size, grid_size;
  alignas(64) char parameters[32768];
};

struct Kernel {
  const char* name;
  int most_threads;  // from __launch_bounds__, or 0
  std::size_t static_shared_bytes;
  std::size_t dynamic_shared_limit;  // from cudaFuncSetAttribute, or 0
};
// Queues the grid that configure() described. Each thread runs `thread`, which finds a copy of
// `parameters` in the ThreadState.
void launch_kernel(Kernel& kernel, const char* name, int most_threads, void (*thread)(),
                   const void* parameters, std::size_t bytes);

// A variable lies between two paddings, so that a wrong index does not land in the next variable.
constexpr std::size_t padding_bytes = 64 << 10;
constexpr std::size_t most_shared_bytes = 64 << 10;

enum class Space { global, shared, constant, managed, pinned };
struct Declaration {
  const char* name;
  const char* file;
  int line;
  Space space;
  const volatile void* initial_value;  // none for shared memory
};
bool declare(const Declaration& declaration, const volatile void* variable, std::size_t bytes,
             std::size_t padding, Kernel* owner = nullptr);

struct SourceFile {
  const char* path;  // as the compiler knew it
  const char* name;  // as the user does
  const char* text;
};
void add_sources(const SourceFile* files, std::size_t count, bool nvcc_accepted);

// Each waits for the block's other threads. `serial` tells barriers on one line apart.
void block_barrier(const char* file, int line, int serial = 0);
struct Votes {
  int yes, all;
};
Votes voting_barrier(const char* file, int line, int serial, bool vote);
void grid_barrier(const char* file, int line);
bool is_cooperative_launch();
bool is_on_device();
// The thread has come to the end of a branch or loop at the top level of its kernel.
void pass_statement();

enum class WarpCall { sync, shuffle, shuffle_up, shuffle_down, shuffle_xor, vote, match, reduce };
// Each waits for the lanes in `mask` that have not ended.
void sync_warp(unsigned mask);
struct Match {
  unsigned lanes;  // those that came
  unsigned equal;  // those of them that voted yes, or whose value matches
};
Match match(WarpCall call, unsigned mask, std::uint64_t brought);
// Returns the lanes that came, and leaves what they brought in `values`.
unsigned gather(unsigned mask, std::uint64_t brought, std::uint64_t (&values)[32]);
std::uint64_t shuffle(WarpCall call, unsigned mask, std::uint64_t value, int operand, int width,
                      std::size_t bytes, bool is_float);
unsigned active_lanes();

// An atomic function is these two, with its arithmetic in between. Values travel as their bits.
std::uint64_t begin_atomic(const void* address, std::size_t bytes, bool is_exchange);
void end_atomic(void* address, std::size_t bytes, std::uint64_t bits);
void fence(bool whole_device);
// Lets other threads run. A kernel in which threads only do this has a deadlock.
void idle();
// Lets them run now and then.
void count_round();
long long cycles();
[[noreturn]] void trap();

template <typename T>
std::uint64_t bits_of(T value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}
template <typename T>
T from_bits(std::uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace emulator
