// What a Worker is asked to run, and how that can end.
#pragma once

#include <optional>

#include "module.hpp"
#include "textures.hpp"

namespace emulator {

// The size of a grid or of a block, or an index in it, along x, y and z.
using Dim3 = std::array<u32, 3>;
inline s64 volume(Dim3 size) { return s64{size[0]} * size[1] * size[2]; }
inline Dim3 index_of(s64 number, Dim3 size) {
  return {static_cast<u32>(number % size[0]), static_cast<u32>(number / size[0] % size[1]),
          static_cast<u32>(number / size[0] / size[1])};
}

// What <<<>>> says.
struct Configuration {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::size_t shared_bytes = 0;
  bool is_cooperative = false;
};

struct Launch {
  const Kernel* kernel;
  Configuration shape;
  std::string parameters;
  const CodePlace* place = nullptr;
  int multiprocessors = 1;
  // A GPU holds only so many blocks at once, and later blocks wait for earlier ones to end.
  s64 resident_blocks = 1;
  // The first two blocks change places, and so do the first two warps of each block.
  bool swaps_starts = false;
  bool starts_with_last_block = false;
  double sampled_share = 1;  // of the blocks, which run. The first and the last are among them
  std::size_t stack_bytes = ~std::size_t{0};  // of each thread
  Address grid_workspace = 0;                 // of a cooperative launch, for its barrier
  const Textures* textures = nullptr;
  s64 first_turn = 0, turns = INT64_MAX / 2;  // a core runs only some of the blocks
};

// One thread of the running block, at one place.
struct ThreadAt {
  int thread = 0;
  const CodePlace* place = nullptr;
};

// Why a kernel cannot go on. The Worker and its tools throw this.
struct Stop {
  enum Cause : std::uint8_t {
    reported,  // a tool has named the fault, or an assertion has
    lacking_instruction,
    stray_address,
    misaligned,
    division_by_zero,
    trap,
    grid_barrier_in_ordinary_launch,
    stack_overflow,
    no_function,
    wrong_free,
    mask_omits_own_lane,
    mask_names_absent_lane,
    barrier_never_fills,
    deadlock,
    part_of_warp_at_tensor_core,
    misaligned_matrix,
    no_texture,
    outside_surface,
  };
  Cause cause;
  ThreadAt who = {};
  const Op* op = nullptr;
  Address address = 0;
  std::optional<Region> near = {};  // that the address was meant for
  Lanes mask = 0;
  ThreadAt absent = {};  // a lane that the mask names, and where that lane waits
  Lanes mask_of_absent = 0;
  s64 block = 0;
  u32 calls = 0;                // that a stack would have to hold
  std::size_t stack_bytes = 0;  // and their size
};

// What a kernel asks of the runtime.
class KernelServices {
 public:
  virtual ~KernelServices() = default;

  virtual void print(const Launch& launch, const std::string& text) = 0;
  virtual void assertion_failed(const Worker& worker, ThreadAt who,
                                const std::string& condition) = 0;
  // Returns 0 if the heap is full.
  virtual Address allocate(std::size_t bytes, const CodePlace* place) = 0;
  // Returns false if no kernel has allocated that address.
  virtual bool release(Address address, const CodePlace* place) = 0;

  // A launch from a kernel takes these two steps. The first returns memory for the arguments, and
  // the second CUDA's error. Without a runtime, they stop the kernel.
  virtual Address prepare_launch(ThreadAt /*who*/, const Kernel& /*kernel*/,
                                 const Configuration& /*shape*/) {
    throw Stop{Stop::reported};
  }
  virtual int launch_prepared(const Worker& /*parent*/, ThreadAt /*who*/, Address /*arguments*/,
                              u64 /*stream*/) {
    throw Stop{Stop::reported};
  }
  // For a stream or an event that a kernel creates.
  virtual u64 new_handle() { throw Stop{Stop::reported}; }
  // The address of the text that cudaGetErrorString gives a kernel.
  virtual Address text_of_error(int /*error*/) { throw Stop{Stop::reported}; }
};

}  // namespace emulator
