// A CUDA array is an allocation with a shape, for textures and surfaces.
#pragma once

#include "copies.hpp"

struct cudaArray {
  void* first;
  cudaChannelFormatDesc format;
  cudaExtent extent;  // in texels, as it was given. An axis that the array lacks has 0
  unsigned flags;

  std::size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  std::size_t pitch() const { return extent.width * texel_bytes(); }
  std::size_t rows() const { return std::max<std::size_t>(extent.height, 1); }
};

namespace emulator {

// One side of a copy. The place's x counts bytes. It has a null pointer if there is no such array.
Rows rows_of_array(const cudaArray* array, cudaPos place);

}  // namespace emulator
