// From a texture's coordinates to its texels, as "Texture Fetching" in CUDA's programming guide has
// it.
#pragma once

#include "../textures.hpp"

namespace emulator {

// The `value` of an Op that reads a texture or a surface.
struct Fetch {
  std::uint8_t axes;  // 2 for a cube, which has three coordinates
  bool is_layered, is_cube;
  bool has_integer_coordinates;
  bool gathers;           // tld4, which takes one channel from each of four texels
  std::uint8_t corner;    // a bit for each axis along which this is the second texel
  std::uint8_t channel;   // that tld4 takes
  std::uint8_t boundary;  // of a surface: trap, clamp or zero
};

struct Texel {
  Address address;  // 0 for the border
  float weight;     // 0 if the fetch does not need this corner
};

// `words` has the bits of the layer, if there is one, and then those of the coordinates.
Texel texel_at(const Texture& texture, Fetch fetch, const u32* words);

// The bits of a channel as the kernel gets them. `bytes` are the texel's, or none for the border.
u32 channel_of(const Texture& texture, const char* bytes, int channel);

}  // namespace emulator
