// Copying and setting memory. Every form comes down to a box of rows.
#pragma once

#include "device.hpp"

namespace emulator {

// One side of a copy.
struct Rows {
  const void* first;
  std::size_t pitch = 0;
  std::size_t rows_per_slice = 0;
  std::size_t offset = 0;  // from `first`
  bool is_symbol = false;
  std::size_t room = ~std::size_t{0};  // to the end of its array, where the compiler can tell
};

struct Filler {
  unsigned value;
  unsigned bytes = 1;
};

struct Timing {
  cudaStream_t stream = nullptr;
  bool async = false;
};

cudaError_t copy(const Rows& to, const Rows& from, cudaExtent extent, cudaMemcpyKind kind,
                 Timing timing);
cudaError_t fill(const Rows& to, Filler filler, cudaExtent extent, Timing timing);

}  // namespace emulator
