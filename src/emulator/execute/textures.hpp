// What a texture object or a surface object stands for.
#pragma once

#include <vector>

#include "regions.hpp"

namespace emulator {

struct Texture {
  enum Channel : std::uint8_t { signed_integer, unsigned_integer, real };
  // What a coordinate outside the texture gives, in the order of cudaTextureAddressMode.
  enum Edge : std::uint8_t { wrap, clamp, mirror, border };

  Address first = 0;
  std::size_t pitch = 0;
  std::array<s64, 3> size{1, 1, 1};  // in texels. The third may count layers, or a cube's faces
  Channel channel = real;
  int channels = 1;
  int channel_bytes = 4;

  std::array<Edge, 3> edges{border, border, border};
  std::array<float, 4> border_colour{};
  bool interpolates = false;
  bool has_normalised_coordinates = false;
  bool normalises_values = false;  // integers are read as floats of at most 1

  int texel_bytes() const { return channels * channel_bytes; }
  Address row_at(s64 y, s64 z) const { return first + (z * size[1] + y) * pitch; }
};

// An object's handle is its place here, counted from 1.
using Textures = std::vector<Texture>;

}  // namespace emulator
