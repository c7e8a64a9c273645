#include "exercises/wrong_pixels.hpp"

#include <array>
#include <filesystem>

#include "common/strings.hpp"
#include "matrix/picture.hpp"

namespace toy {

constexpr const char* wrong_pixels_ending = "-wrong.png";

std::string name_for_wrong_pixels(const std::string& output) {
  return std::filesystem::path(output).replace_extension().string() + wrong_pixels_ending;
}

bool is_name_for_wrong_pixels(const std::string& name) {
  return ends_with(name, wrong_pixels_ending);
}

Matrix wrong_pixels(const Expectation& expected, const Array<double>& found, double filler) {
  using Colour = std::array<double, 3>;
  const Index width = expected.columns();
  const Index height = expected.height();
  Matrix picture = blank_picture(width, height, 3);
  for (Index x = 0; x < width; ++x) {
    for (Index y = 0; y < height; ++y) {
      const double grey = expected[y * width + x].value / 3;
      Colour colour{grey, grey, grey};
      for (Index i = y * width + x; i < expected.size(); i += width * height) {
        if (found[i] != expected[i].value)
          colour = found[i] == filler ? Colour{60, 160, 255} : Colour{255, 50, 30};
      }
      for (Index channel = 0; channel < 3; ++channel)
        picture.entries.value[(3 * x + channel) * height + y] = colour[channel];
    }
  }
  return picture;
}

}  // namespace toy
