#include "texels.hpp"

#include <cmath>

#include "../half_floats.hpp"

namespace emulator {
namespace {

// It is -1 for the border.
s64 index_within(s64 index, s64 size, Texture::Edge edge) {
  if (index >= 0 && index < size) return index;
  if (edge == Texture::clamp || edge == Texture::border)
    return edge == Texture::border ? -1 : index < 0 ? 0 : size - 1;
  const s64 period = edge == Texture::wrap ? size : 2 * size;
  const s64 within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

// Replaces a direction with the place on the face that it points to. Returns the face.
s64 face_of_cube(std::array<double, 3>& place) {
  const auto [x, y, z] = place;
  const int axis = std::fabs(z) >= std::max(std::fabs(x), std::fabs(y)) ? 2
                   : std::fabs(y) >= std::fabs(x)                       ? 1
                                                                        : 0;
  const double length = std::fabs(place[axis]);
  const double sign = place[axis] < 0 ? -1 : 1;
  const double across = axis == 0 ? -sign * z : axis == 1 ? x : sign * x;
  const double down = axis == 1 ? sign * z : -y;
  place = {(across / length + 1) / 2, (down / length + 1) / 2, 0};
  return 2 * axis + (sign < 0 ? 1 : 0);
}

// A GPU rounds the products of the fractions to 8 bits too, so that the weights add up to 1.
float weight_of(int corner, const std::array<double, 3>& fractions) {
  const auto part = [](double whole, double fraction) {
    return std::floor(256 * whole * fraction + 0.5) / 256;
  };
  const double layer = corner >= 4 ? fractions[2] : 1 - fractions[2];
  const double right = part(layer, fractions[0]), below = part(layer, fractions[1]),
               both = part(right, fractions[1]);
  return static_cast<float>(
      std::array{layer - right - below + both, right - both, below - both, both}[corner % 4]);
}

}  // namespace

Texel texel_at(const Texture& texture, Fetch fetch, const u32* words) {
  const bool takes_corners =
      (texture.interpolates && !fetch.has_integer_coordinates) || fetch.gathers;
  if (fetch.corner != 0 && !takes_corners) return {0, 0};
  const s64 faces = fetch.is_cube ? 6 : 1;
  std::array<s64, 3> index{
      0, 0, fetch.is_layered ? std::min<s64>(*words++, texture.size[2] / faces - 1) * faces : 0};
  std::array<double, 3> place{};
  for (int axis = 0; axis < (fetch.is_cube ? 3 : fetch.axes); ++axis)
    place[axis] = fetch.has_integer_coordinates ? static_cast<double>(static_cast<s32>(words[axis]))
                                                : bit_cast<float>(words[axis]);
  if (fetch.is_cube) index[2] += face_of_cube(place);

  std::array<double, 3> fractions{};
  for (int axis = 0; axis < fetch.axes; ++axis) {
    const bool is_normalised =
        fetch.is_cube || (texture.has_normalised_coordinates && !fetch.has_integer_coordinates);
    double texels = place[axis] * (is_normalised ? static_cast<double>(texture.size[axis]) : 1);
    texels = std::isnan(texels) ? 0 : std::clamp(texels, -0x1p40, 0x1p40);
    // The weights have 8 bits of fraction.
    if (takes_corners) texels = std::floor((texels - 0.5) * 256 + 0.5) / 256;
    fractions[axis] = texels - std::floor(texels);
    const int step = fetch.corner >> axis & 1;
    index[axis] = index_within(static_cast<s64>(std::floor(texels)) + step, texture.size[axis],
                               fetch.is_cube ? Texture::clamp : texture.edges[axis]);
  }
  const bool is_border = *std::min_element(index.begin(), index.end()) < 0;
  return {is_border ? 0 : texture.row_at(index[1], index[2]) + index[0] * texture.texel_bytes(),
          takes_corners && !fetch.gathers ? weight_of(fetch.corner, fractions) : 1};
}

u32 channel_of(const Texture& texture, const char* bytes, int channel) {
  const bool gives_float = texture.channel == Texture::real || texture.normalises_values;
  if (channel >= texture.channels) return 0;
  if (bytes == nullptr) return bit_cast<u32>(texture.border_colour[channel]);
  u32 bits = 0;
  std::memcpy(&bits, bytes + static_cast<std::ptrdiff_t>(channel) * texture.channel_bytes,
              texture.channel_bytes);
  if (texture.channel == Texture::real)
    return texture.channel_bytes == 2 ? bit_cast<u32>(from_half(bits)) : bits;
  const u32 top = u32{1} << (8 * texture.channel_bytes - 1);
  const bool is_signed = texture.channel == Texture::signed_integer;
  if (is_signed) bits = (bits ^ top) - top;
  if (!gives_float) return bits;
  return bit_cast<u32>(std::max(static_cast<float>(static_cast<s32>(bits)) /
                                    static_cast<float>((is_signed ? top : 2 * top) - 1),
                                -1.0F));
}

}  // namespace emulator
